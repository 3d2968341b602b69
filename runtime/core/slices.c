/* Tests that the iterations of a loop keep to slices of an array that do not overlap, in whatever order they lie. */
#include <aecute/scalar.h>

#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    ae_index first, last;
} Slice;

typedef struct {
    size_t count, capacity;
    bool ascending;
    Slice slices[];
} Slices;

/* Stands for a list that there was no memory for. */
static Slices lost;

void *ae_add_slice(void *list, ae_index first, ae_index last)
{
    Slices *slices = list;
    if (last < first || slices == &lost)
        return slices;
    if (!slices || slices->count == slices->capacity) {
        Slices header = slices ? *slices : (Slices){.ascending = true};
        header.capacity = 2 * header.count + 32;
        Slices *longer = realloc(slices, sizeof header + header.capacity * sizeof(Slice));
        if (!longer) {
            free(slices);
            return &lost;
        }
        *(slices = longer) = header;
    }
    slices->ascending &= !slices->count || slices->slices[slices->count - 1].first <= first;
    slices->slices[slices->count++] = (Slice){first, last};
    return slices;
}

static int compare_firsts(const void *left, const void *right)
{
    const Slice *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

_Bool ae_slices_are_apart(void *list)
{
    Slices *slices = list;
    if (!slices || slices == &lost)
        return !slices;
    if (!slices->ascending)
        qsort(slices->slices, slices->count, sizeof(Slice), compare_firsts);
    bool apart = true;
    for (size_t i = 1; i < slices->count; i++)
        apart &= slices->slices[i - 1].last < slices->slices[i].first;
    free(slices);
    return apart;
}
