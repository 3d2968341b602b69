/* Tries structs, unions, bit-fields, initialisers, variable-length arrays, and memcpy and its kin. */
#include <aecute.h>
#include <string.h>

#include "../support.h"

enum { N = 29 };

typedef struct {
    int x, y;
} Point;

typedef struct {
    Point corners[2];
    struct {
        int weight;
        union {
            float real;
            unsigned bits;
        };
    };
    int history[40];
} Shape;

typedef struct {
    unsigned char tag;
    unsigned kind : 3;
    signed offset : 13;
    _Bool marked : 1;
    unsigned : 7;
} Packed;

static Point turned(Point p)
{
    p = (Point){-p.y, p.x};
    return p;
}

static int weigh(int kind)
{
    static const struct {
        char letter;
        double weight;
    } table[] = {{'a', 0.5}, {'b', 2.5}};
    return (int)(table[kind & 1].letter * table[kind & 1].weight);
}

static void structs(const int *in, Shape *shapes, Packed *packed)
{
    AE_KERNEL(structs)
    for (int i = 0; i < N; i++) {
        Shape shape = {.corners[1].x = 2, in[i], .weight = 7, .real = 0.5f * (float)in[i], .history = {1, [30] = i, 2}};
        Point p = {i, in[i]}, q = in[i] & 1 ? turned(p) : turned(turned(p));
        shape.corners[0] = p = q;
        shape.history[in[i] % 40] += (int)(shape.bits >> 20) + turned(q).x + weigh(in[i]);
        shapes[i] = shape;

        Packed word = {.tag = 9, .offset = -in[i]};
        word.kind = (unsigned)in[i];
        word.marked = in[i] & 8;
        word.offset *= 77;
        shapes[i].weight += word.kind++ + (word.offset >>= 1);
        packed[i] = word;
    }
}

static int trace(int n, int m[n][n])
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += m[i][i];
    return sum;
}

/* The rows keep the length that w had when they were declared. */
static void sizes(int h, int w, int in[h][w], int *out)
{
    typedef int Row[w];
    w -= 2;
    AE_KERNEL(sizes)
    for (int y = 0; y < h; y++) {
        Row *rows = in;
        int side = 3, square[side][side];
        side = 1;
        for (int u = 0; u < 3; u++)
            for (int v = 0; v < 3; v++)
                square[u][v] = rows[y][u + v] * side;
        out[y] = trace(3, square) + in[y][w] + (int)(sizeof square + sizeof(Row) + sizeof in[0]);
    }
}

static void memory(int h, int w, float in[h][w], float out[h][w], unsigned *bits)
{
    AE_KERNEL(memory)
    {
        memset(out, 0, sizeof(float) * h * w);
        for (int y = 1; y < h; y++) {
            int recent[6];
            Point origin;
            memset(recent, 0xfe, sizeof recent);
            memset(&origin, 0, sizeof origin);
            memcpy(out[y], in[y - 1], (w - 1) * sizeof(float));
            memcpy(&bits[y], &in[y][0], sizeof(float));
            recent[y % 6] = y;
            memmove(recent + 1, recent, 5 * sizeof *recent);
            bits[y] += (unsigned)(recent[2] + origin.y);
        }
    }
}

int main(void)
{
    Shape *shapes = allocate(N, sizeof *shapes);
    Packed *packed = allocate(N, sizeof *packed);
    structs(random_ints(N, 100), shapes, packed);
    print_hash("shapes", shapes, N * sizeof *shapes);
    for (int i = 0; i < N; i++)
        printf("%d %d %d %d\n", packed[i].tag, packed[i].kind, packed[i].offset, packed[i].marked);

    int *sums = allocate(N, sizeof *sums);
    sizes(N, 7, random_ints((size_t)N * 7, 100), sums);
    print_hash("sums", sums, N * sizeof *sums);

    float(*out)[9] = random_floats((size_t)N * 9);
    unsigned *bits = allocate(N, sizeof *bits);
    memory(N, 9, random_floats((size_t)N * 9), out, bits);
    print_hash("out", out, N * sizeof *out);
    print_hash("bits", bits, N * sizeof *bits);
    return 0;
}
