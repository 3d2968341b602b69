/* Writes the orders of a pass, and finds how far each word reaches. */
#include "orders.h"

#include <string.h>

/* A PE holds each word twice: as it arrives, and in its place. */
enum { BYTES_PER_WORD = 2 * sizeof(Word), MOST_ROUNDS = 64 };

static size_t inputs_bytes(const Job *job)
{
    return ((size_t)job->stage->inputs_bytes + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word);
}

/* Apart from the rounds. */
static int fixed_words(const Job *job, int shared_regions, int span_count)
{
    return 2 * job->tiling.band->rank + 2 * span_count + 2 * FABRIC_AXES * shared_regions;
}

static size_t round_bytes(const Job *job)
{
    return (size_t)job->stage->region_count * FABRIC_AXES * SHIFTS * BYTES_PER_WORD;
}

size_t ae_orders_least_bytes(const Job *job)
{
    size_t regions = (size_t)job->stage->region_count;
    return inputs_bytes(job) + (size_t)fixed_words(job, (int)regions, job->span_count) * BYTES_PER_WORD +
           round_bytes(job) + regions * sizeof(AeView);
}

int ae_orders_most_rounds(const Job *job, double room)
{
    double rounds = 1 + room / (double)round_bytes(job);
    return rounds < MOST_ROUNDS ? (int)rounds : MOST_ROUNDS;
}

static Word piece_of(const Share *share, const AeSpan *box, AeSpan span)
{
    if (share->mode < 0 || span.last < span.first)
        return 0;
    return piece_word((Piece){(int32_t)(span.first - box[share->mode].first), (int32_t)span_length(span)});
}

static Word *write_share(Word *word, const Share *share, ptrdiff_t step, int rounds, const AeSpan *box)
{
    const AeSpan nothing = {0, -1};
    *word++ = share->mode;
    *word++ = piece_of(share, box, share->owned);
    for (int round = 0; round < rounds; round++, word += SHIFTS) {
        word[SEND_FORWARDS] = piece_of(share, box, ae_share_passed(share, step, round));
        word[SEND_BACK] = piece_of(share, box, ae_share_passed(share, -step, round));
        word[RECEIVE_FORWARDS] =
            piece_of(share, box, share->before ? ae_share_passed(share - step, step, round) : nothing);
        word[RECEIVE_BACK] = piece_of(share, box, share->after ? ae_share_passed(share + step, -step, round) : nothing);
    }
    return word;
}

static Word *words_of(const Pass *pass, int pe)
{
    return pass->words + (ptrdiff_t)pe * pass->layout.word_count;
}

static void write_words(const Pass *pass, int pe)
{
    const Layout *layout = &pass->layout;
    Word *word = words_of(pass, pe);
    for (int axis = 0; axis < layout->rank; axis++) {
        *word++ = pass->tiles[pe].first[axis];
        *word++ = pass->tiles[pe].end[axis];
    }
    const AeSpan *box = pass->needed + (ptrdiff_t)pe * pass->job->span_count;
    for (int region = 0; region < layout->region_count; region++) {
        const RegionShape *shape = &layout->shapes[region];
        for (int d = 0; d < shape->rank; d++) {
            *word++ = box[d].first;
            *word++ = span_length(box[d]);
        }
        for (int axis = 0; shape->is_shared && axis < FABRIC_AXES; axis++) {
            const Share *shares = pass->shares[region * FABRIC_AXES + axis];
            word = write_share(word, &shares[pe], axis == ALONG_X ? 1 : layout->mesh.width, shape->rounds[axis], box);
        }
        box += shape->rank;
    }
}

static Reach reach_of(const Pass *pass, int word)
{
    const Mesh *mesh = &pass->layout.mesh;
    bool same_in_column = true, same_in_row = true;
    for (int pe = 1; pe < mesh->count && (same_in_column || same_in_row); pe++) {
        same_in_column &= words_of(pass, pe)[word] == words_of(pass, pe % mesh->width)[word];
        same_in_row &= words_of(pass, pe)[word] == words_of(pass, pe - pe % mesh->width)[word];
    }
    return same_in_column ? REACH_COLUMN : same_in_row ? REACH_ROW : REACH_ONE;
}

static void find_reaches(Pass *pass)
{
    Layout *layout = &pass->layout;
    for (int i = 0; i < layout->word_count; i++)
        layout->reaches[i] = (unsigned char)reach_of(pass, i);
    layout->sections[0] = inputs_bytes(pass->job);
    for (Reach reach = 0; reach < REACHES; reach++) {
        layout->sections[reach + 1] = layout->sections[reach];
        for (int i = 0; i < layout->word_count; i++)
            layout->sections[reach + 1] += layout->reaches[i] == reach ? sizeof(Word) : 0;
    }
}

void ae_orders_write(Pass *pass)
{
    Job *job = pass->job;
    Layout *layout = &pass->layout;
    layout->word_count = fixed_words(job, 0, layout->streamed ? 0 : job->span_count);
    for (int region = 0; region < layout->region_count; region++)
        for (int axis = 0; axis < FABRIC_AXES; axis++)
            layout->word_count +=
                layout->shapes[region].is_shared ? 2 + SHIFTS * layout->shapes[region].rounds[axis] : 0;
    pass->words = ae_pool_allocate(job->pool, (size_t)layout->mesh.count * (size_t)layout->word_count * sizeof(Word));
    layout->reaches = ae_pool_allocate(job->pool, (size_t)layout->word_count);
    for (int pe = 0; pe < layout->mesh.count; pe++)
        write_words(pass, pe);
    find_reaches(pass);
}

size_t ae_orders_load(int x, int y, void *memory, size_t bytes, void *context)
{
    (void)bytes;
    const Pass *pass = context;
    const Layout *layout = &pass->layout;
    const Word *words = words_of(pass, y * layout->mesh.width + x);
    const bool is_first[REACHES] = {y == 0, x == 0, true};
    size_t loaded = is_first[REACH_COLUMN] ? (size_t)layout->stage->inputs_bytes : 0, next[REACHES];
    if (loaded)
        memcpy(memory, pass->job->inputs, loaded);
    memcpy(next, layout->sections, sizeof next);
    for (int i = 0; i < layout->word_count; i++) {
        Reach reach = layout->reaches[i];
        if (is_first[reach]) {
            memcpy((char *)memory + next[reach], &words[i], sizeof(Word));
            next[reach] += sizeof(Word);
            loaded += sizeof(Word);
        }
    }
    return loaded;
}
