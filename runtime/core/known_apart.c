/* Each set of arrays is kept as the list of all the numbers on which the overlap test's verdict depends. */
#include "runtime/core/known_apart.h"

#include "runtime/core/footprint.h"
#include "runtime/core/record.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A time loop has a set for each stage and each way in which its pointers are swapped. Long lists get fewer places. */
enum { MOST_SETS = 32, MOST_WORDS = 1 << 20 };
enum { WORDS_FOR_AN_ARRAY = 6, WORDS_FOR_A_DIMENSION = 3 };

typedef struct {
    ae_index *words;
    ae_index count;
} List;

struct AeKnownApart {
    List kept[MOST_SETS];
    unsigned next;
    List asked; /* with no words if it could not be made */
};

KnownApart *ae_known_apart_take(AeLaunch *launch)
{
    KnownApart *known = atomic_exchange(&launch->record->known_apart, NULL);
    return known ? known : calloc(1, sizeof *known);
}

void ae_known_apart_put_back(AeLaunch *launch, KnownApart *known)
{
    KnownApart *other = atomic_exchange(&launch->record->known_apart, known);
    if (!other)
        return;
    for (int i = 0; i < MOST_SETS; i++)
        free(other->kept[i].words);
    free(other->asked.words);
    free(other);
}

static int count_dimensions(const AeArray *array)
{
    return array->rank + (array->flags & AE_ARRAY_DIAGONALS ? 2 : !!(array->flags & AE_ARRAY_REACH));
}

/* Returns the end of what it has written. */
AE_READS_ANY_OBJECT static ae_index *list_array(ae_index *restrict next, const AeArray *array)
{
    const ae_index own[WORDS_FOR_AN_ARRAY] = {
        (ae_index)(uintptr_t)array->base,         array->offset, array->bytes, array->family, array->flags,
        array->table ? -array->rank : array->rank};
    for (int i = 0; i < WORDS_FOR_AN_ARRAY; i++)
        *next++ = own[i];
    for (int d = 0; d < count_dimensions(array); d++) {
        *next++ = array->dimensions[d].first;
        *next++ = array->dimensions[d].last;
        *next++ = array->dimensions[d].stride;
    }
    for (ae_index row = 0, rows = ae_table_rows(array); row < rows; row++)
        *next++ = (ae_index)(uintptr_t)ae_row_base(array, array->dimensions[0].first + row);
    return next;
}

static void make_list(List *list, const AeArray *const *arrays, int count)
{
    ae_index words = 0;
    for (int i = 0; i < count; i++)
        words += WORDS_FOR_AN_ARRAY + WORDS_FOR_A_DIMENSION * count_dimensions(arrays[i]) + ae_table_rows(arrays[i]);
    if (words != list->count || !list->words) {
        free(list->words);
        *list = (List){words && words <= MOST_WORDS ? malloc((size_t)words * sizeof(ae_index)) : NULL, words};
    }
    ae_index *next = list->words;
    for (int i = 0; next && i < count; i++)
        next = list_array(next, arrays[i]);
}

bool ae_known_apart_has(KnownApart *known, const AeArray *const *arrays, int count)
{
    const List *asked = &known->asked;
    make_list(&known->asked, arrays, count);
    for (const List *kept = known->kept; asked->words && kept < known->kept + MOST_SETS; kept++)
        if (kept->words && kept->count == asked->count &&
            memcmp(kept->words, asked->words, (size_t)asked->count * sizeof(ae_index)) == 0)
            return true;
    return false;
}

void ae_known_apart_keep(KnownApart *known)
{
    if (!known->asked.words)
        return;
    List *place = &known->kept[known->next++ % ae_min(MOST_WORDS / known->asked.count, MOST_SETS)], older = *place;
    *place = known->asked;
    known->asked = older;
}
