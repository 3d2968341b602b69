/* The software cache: 4 ways of 128-byte lines, least recently used first out. It knows of each byte whether it is
 * valid and whether it was written, so it fetches only memory that exists and stores only what the program stored. */
#include "spe.h"

enum { WORD_BITS = 64, FILL_BYTES = 3 * AE_CELL_LINE, FILL_ELEMENTS = 12 };

_Static_assert(CACHE_WAYS * (sizeof(Line) + AE_CELL_LINE) <= CACHE_SET_BYTES, "the PPE counts on this");

void ae_cache_start(AeSpe *spe)
{
    Cache *cache = &spe->cache;
    size_t lines = (size_t)spe->job->cache_sets * CACHE_WAYS;
    *cache = (Cache){0};
    cache->lines = memset(ae_local_reserve(spe, (ae_index)lines * (ae_index)sizeof(Line)), 0, lines * sizeof(Line));
    cache->data = ae_local_reserve(spe, (ae_index)lines * AE_CELL_LINE);
    ae_batch_start(spe, &cache->fill, (BatchSize){FILL_BYTES, FILL_ELEMENTS}, TAG_LINE);
    AE_WORK(0, lines * sizeof(Line) / QUADWORD);
}

/* Folds in the upper bits, or rows whose pitch is a power of two would all fall in one set. */
static unsigned hash_of(ae_address line_address)
{
    return (unsigned)(line_address >> 7 ^ line_address >> 13 ^ line_address >> 19);
}

static bool has_bit(const uint64_t *bits, unsigned position)
{
    return bits[position / WORD_BITS] >> position % WORD_BITS & 1;
}

/* The bits from `first` up to `end` that fall in one word of a line's two. */
static uint64_t mask_of(int word, int first, int end)
{
    first = ae_max_int(first - word * WORD_BITS, 0);
    end = ae_min_int(end - word * WORD_BITS, WORD_BITS);
    return first < end ? UINT64_MAX >> (WORD_BITS - (end - first)) << first : 0;
}

static void set_bits(uint64_t *bits, int first, int end)
{
    bits[0] |= mask_of(0, first, end);
    bits[1] |= mask_of(1, first, end);
}

static char *data_of(const Cache *cache, const Line *line)
{
    return cache->data + (line - cache->lines) * AE_CELL_LINE;
}

static unsigned leaving_bit(const Cache *cache, const Line *line)
{
    return hash_of(line->address) % (8 * sizeof cache->leaving);
}

static void wait_if_leaving(AeSpe *spe, const Line *line)
{
    if (has_bit(spe->cache.leaving, leaving_bit(&spe->cache, line)))
        ae_puts_complete(spe);
}

static void write_back(AeSpe *spe, const Line *line)
{
    if (!(line->dirty[0] | line->dirty[1]))
        return;
    wait_if_leaving(spe, line);
    for (unsigned end = 0; end < AE_CELL_LINE; end++) {
        unsigned first = end;
        while (end < AE_CELL_LINE && has_bit(line->dirty, end))
            end++;
        if (first == end)
            continue;
        ae_puts_make_room(spe);
        int bytes = (int)(end - first);
        char *image = ae_batch_add(&spe->puts, line->address + first, bytes);
        memcpy(image, data_of(&spe->cache, line) + first, (size_t)bytes);
        ae_batch_mirror(&spe->puts, image, line->address + first, bytes);
        charge_copy(bytes);
    }
    unsigned bit = leaving_bit(&spe->cache, line);
    spe->cache.leaving[bit / WORD_BITS] |= 1ULL << bit % WORD_BITS;
}

static Line *set_of(const AeSpe *spe, ae_address line_address)
{
    return spe->cache.lines + (size_t)(hash_of(line_address) % (unsigned)spe->job->cache_sets) * CACHE_WAYS;
}

bool ae_cache_holds(const AeSpe *spe, ae_address address)
{
    address -= address % AE_CELL_LINE;
    const Line *set = set_of(spe, address);
    for (const Line *line = set; line < set + CACHE_WAYS; line++)
        if (line->address == address)
            return true;
    return false;
}

static Line *find_line(AeSpe *spe, ae_address line_address)
{
    Cache *cache = &spe->cache;
    Line *set = set_of(spe, line_address);
    Line *oldest = set;
    AE_WORK(HIT_CYCLES, 0);
    for (Line *line = set; line < set + CACHE_WAYS; line++) {
        if (line->address == line_address) {
            line->last_use = ++cache->uses;
            return line;
        }
        oldest = line->last_use < oldest->last_use ? line : oldest;
    }
    AE_WORK(MISS_CYCLES, 0);
    write_back(spe, oldest);
    *oldest = (Line){.address = line_address, .last_use = ++cache->uses};
    return oldest;
}

static void fill(AeSpe *spe, Line *line, int first, int end)
{
    Batch *batch = &spe->cache.fill;
    char *data = data_of(&spe->cache, line);
    wait_if_leaving(spe, line);
    if (end - first == AE_CELL_LINE && !(line->valid[0] | line->valid[1])) {
        mfc_get(data, line->address, AE_CELL_LINE, TAG_LINE, 0, 0);
        wait_for_tag(TAG_LINE);
    } else {
        char *image = ae_batch_add(batch, line->address + first, end - first);
        ae_batch_complete(batch);
        ae_batch_mirror(batch, image, line->address + first, end - first);
        for (int i = first; i < end; i++)
            if (!has_bit(line->valid, (unsigned)i))
                data[i] = image[i - first];
        charge_copy(end - first);
    }
    set_bits(line->valid, first, end);
}

static void fill_existing(AeSpe *spe, Line *line, int from, int to, Existing existing)
{
    ae_index start = (ae_index)(line->address - existing.base);
    bool is_known = *existing.first < *existing.end;
    *existing.first = is_known ? ae_min(*existing.first, start + from) : start + from;
    *existing.end = is_known ? ae_max(*existing.end, start + to) : start + to;
    fill(spe, line, (int)ae_max(*existing.first - start, 0), (int)ae_min(*existing.end - start, AE_CELL_LINE));
}

void ae_cache_read(AeSpe *spe, ae_address address, void *value, int bytes, Existing existing)
{
    int from = (int)(address % AE_CELL_LINE), to = ae_min_int(from + bytes, AE_CELL_LINE);
    Line *line = find_line(spe, address - from);
    if ((mask_of(0, from, to) & ~line->valid[0]) | (mask_of(1, from, to) & ~line->valid[1]))
        fill_existing(spe, line, from, to, existing);
    memcpy(value, data_of(&spe->cache, line) + from, (size_t)(to - from));
    if (to - from < bytes)
        ae_cache_read(spe, address + (to - from), (char *)value + (to - from), bytes - (to - from), existing);
}

void ae_cache_write(AeSpe *spe, ae_address address, const void *value, int bytes)
{
    int from = (int)(address % AE_CELL_LINE), to = ae_min_int(from + bytes, AE_CELL_LINE);
    Line *line = find_line(spe, address - from);
    memcpy(data_of(&spe->cache, line) + from, value, (size_t)(to - from));
    set_bits(line->valid, from, to);
    set_bits(line->dirty, from, to);
    if (to - from < bytes)
        ae_cache_write(spe, address + (to - from), (const char *)value + (to - from), bytes - (to - from));
}

void ae_cache_empty(AeSpe *spe)
{
    Cache *cache = &spe->cache;
    if (cache->uses == cache->cleared)
        return;
    for (Line *line = cache->lines; line < cache->lines + (size_t)spe->job->cache_sets * CACHE_WAYS; line++) {
        write_back(spe, line);
        *line = (Line){0};
        AE_WORK(0, sizeof(Line) / QUADWORD);
    }
    cache->cleared = cache->uses;
}
