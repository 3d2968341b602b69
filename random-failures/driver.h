/* Included by every random program: the helpers that kernels call, their inputs, and hashes of their results. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These warnings would only remark on the silliness of a random expression. */
#pragma GCC diagnostic ignored "-Wabsolute-value"
#pragma GCC diagnostic ignored "-Wbool-operation"
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#pragma GCC diagnostic ignored "-Woverflow"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wconstant-conversion"
#pragma GCC diagnostic ignored "-Wconstant-logical-operand"
#pragma GCC diagnostic ignored "-Wliteral-conversion"
#pragma GCC diagnostic ignored "-Wparentheses-equality"
#pragma GCC diagnostic ignored "-Wself-assign"
#pragma GCC diagnostic ignored "-Wxor-used-as-pow"
#else
#pragma GCC diagnostic ignored "-Wbool-compare"
#endif

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define QUOTIENT(a, b) ((b) != 0 ? (a) / (b) : 1)
#define REMAINDER(a, b) ((b) == 0 ? 1 : (a) % (b))

/* Loops run to n, m and k; height, width and depth exceed those by the kernel's margin. */
#define SIZES int n, int m, int k, int height, int width, int depth, int length, const int *pick
#define PASS_SIZES n, m, k, height, width, depth, length, pick
#define USE_SIZES (void)n, (void)m, (void)k, (void)height, (void)width, (void)depth, (void)length, (void)pick

static inline int clamp(int value, int low, int high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

static inline int to_integer(float value)
{
    return value > -12 && value < 12 ? (int)(value * 10) : 7;
}

static inline float blend(float a, float b, int second)
{
    if (second)
        a = b;
    return a * 0.75f + b;
}

static inline double scale(double value, short by)
{
    return value * by;
}

static inline int count_bits(uint8_t bits)
{
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

enum contents { REALS, BITS, FLAGS, SMALL };
enum style { VARIED, TIES, EXTREMES };

static struct block {
    void *data;
    enum contents contents;
    size_t size, count;
    int owned, compared;
} blocks[16];
static int block_count;
static enum style style;
/* Back to back, an extent that is taken to be too large meets a neighbour. Apart, a sanitizer sees a stray access. */
static enum layout { UPWARDS, DOWNWARDS, APART } layout;
enum { ARENA_BYTES = 1 << 22 };
static char *arena;
static size_t arena_used;
static uint64_t state;

static inline uint64_t next_random(void)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state ^ state >> 32;
}

static inline double random_real(void)
{
    static const double extremes[] = {NAN, INFINITY, -INFINITY, -0.0, 0.0, 1e-40, 3e38, -1e-310};
    uint64_t bits = next_random();
    if (style == TIES)
        return bits % 7 == 0 ? -0.0 : (double)(bits % 5) - 2;
    return style == EXTREMES && bits % 23 == 0 ? extremes[bits >> 61] : (double)(bits >> 40) / 3e6 - 2.5;
}

static inline int64_t random_integer(enum contents contents, size_t size)
{
    uint64_t bits = next_random();
    if (contents == FLAGS)
        return (int64_t)(bits >> 63);
    if (style == TIES)
        return (int64_t)(bits % 5) - 2;
    if (contents == SMALL)
        return (int64_t)bits >> (style == EXTREMES ? 44 : 55);
    return (int64_t)(style == EXTREMES && bits % 5 == 0 ? (1ull << (8 * size - 1)) - (bits >> 63) : bits);
}

static inline void *place(size_t size, size_t count)
{
    if (layout == APART)
        return malloc(size * count);
    size_t start = (arena_used + size - 1) / size * size;
    arena_used = start + size * count;
    if (!arena || arena_used > ARENA_BYTES)
        abort();
    return arena + (layout == UPWARDS ? start : ARENA_BYTES - arena_used);
}

static inline void *add_block(void *data, enum contents contents, size_t size, size_t count, int compared)
{
    struct block block = {data ? data : place(size, count), contents, size, count, !data && layout == APART, compared};
    if (!block.data)
        abort();
    blocks[block_count++] = block;
    return block.data;
}

/* Fills `data`, or new memory if that is NULL. */
static inline void *input(void *data, enum contents contents, size_t size, size_t count, int compared)
{
    data = add_block(data, contents, size, count, compared);
    for (size_t i = 0; i < count; i++) {
        if (contents != REALS) {
            int64_t value = random_integer(contents, size);
            memcpy((char *)data + i * size, &value, size);
        } else if (size == sizeof(float)) {
            ((float *)data)[i] = (float)random_real();
        } else {
            ((double *)data)[i] = random_real();
        }
    }
    return data;
}

/* The rows lie out of order, so the table cannot be taken for a flat array. */
static inline void *rows_of(void *data, size_t count, size_t row_bytes)
{
    char *rows = add_block(NULL, BITS, sizeof(char *), count, 0);
    for (size_t i = 0; i < count; i++) {
        char *row = (char *)data + (i + count / 2) % count * row_bytes;
        memcpy(rows + i * sizeof row, &row, sizeof row);
    }
    return rows;
}

/* C leaves a NaN's sign and payload open. */
static inline void show(const char *name, long double value)
{
    printf("  %s %La\n", name, isnan(value) ? NAN : value);
}

static inline void show_block(int number, const struct block *block)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < block->count; i++) {
        uint64_t bits = 0;
        if (block->contents != REALS ||
            !isnan(block->size == sizeof(float) ? ((float *)block->data)[i] : ((double *)block->data)[i]))
            memcpy(&bits, (char *)block->data + i * block->size, block->size);
        else
            bits = UINT64_MAX;
        hash = (hash ^ hash >> 31 ^ bits) * 0x9e3779b97f4a7c15u + 1;
    }
    printf("  array %c %016llx\n", 'a' + number, (unsigned long long)hash);
}

static inline void trial(void (*run)(SIZES), unsigned kernel, int n, int m, int k, int margin, enum style data_style)
{
    int height = n + margin, width = m + margin, depth = k + margin, length = 2 * (n + m + k + 4);
    layout = (enum layout)((n + m + k) % 3);
    arena = arena ? arena : malloc(ARENA_BYTES);
    arena_used = 0;
    int *pick = add_block(NULL, BITS, sizeof *pick, length, 0);
    printf("kernel %u with n = %d, m = %d, k = %d\n", kernel, n, m, k);
    fflush(stdout);
    style = data_style;
    state = kernel;
    for (int i = 0; i < length; i++)
        pick[i] = (int)(next_random() % (uint64_t)width);

    run(PASS_SIZES);

    for (int i = 0, number = 0; i < block_count; i++) {
        if (blocks[i].compared)
            show_block(number++, &blocks[i]);
        if (blocks[i].owned)
            free(blocks[i].data);
    }
    block_count = 0;
}

static inline int chosen(int argc, char **argv, int position)
{
    return argc < 2 || strtol(argv[1], NULL, 10) == position;
}
