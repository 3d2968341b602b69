/* Exact questions about strided boxes. A box is the sums of a multiple of each of its strides, so two boxes meet if a
 * bounded linear equation has a solution. */
#include "runtime/core/footprint.h"

#include <stdlib.h>

/* 0 to `steps` times `stride`, which is not negative. */
typedef struct {
    ae_index stride, steps;
    int dimension;
} Term;

/* By descending stride. */
typedef struct {
    int count;
    Term terms[2 * AE_MAX_RANK];
} Sum;

/* Leaves out the dimensions that have one index. */
static void add_terms(Sum *sum, const AeArray *array)
{
    for (int d = ae_first_strided(array); d < array->rank; d++) {
        const AeDimension *dimension = &array->dimensions[d];
        if (dimension->first == dimension->last)
            continue;
        Term term = {llabs(dimension->stride), dimension->stride ? dimension->last - dimension->first : 1, d};
        int at = sum->count++;
        for (; at > 0 && sum->terms[at - 1].stride < term.stride; at--)
            sum->terms[at] = sum->terms[at - 1];
        sum->terms[at] = term;
    }
}

bool ae_array_nests(const AeArray *array)
{
    Sum sum;
    sum.count = 0;
    add_terms(&sum, array);
    ae_index length = array->bytes;
    for (int i = sum.count - 1; i >= 0; i--) {
        if (sum.terms[i].stride < length)
            return false;
        length += sum.terms[i].stride * sum.terms[i].steps;
    }
    return true;
}

bool ae_array_locate(const AeArray *array, ae_index offset, ae_index *indices)
{
    Sum sum = {0};
    add_terms(&sum, array);
    for (int d = ae_first_strided(array); d < array->rank; d++)
        indices[d] = array->dimensions[d].first;
    for (int i = 0; i < sum.count && offset >= 0; i++) {
        const Term *term = &sum.terms[i];
        const AeDimension *dimension = &array->dimensions[term->dimension];
        ae_index steps = term->stride ? ae_min(offset / term->stride, term->steps) : 0;
        indices[term->dimension] = dimension->stride < 0 ? dimension->last - steps : dimension->first + steps;
        offset -= steps * term->stride;
    }
    return offset == 0;
}

/* Terms of one stride add up to a single term; without this, sub-images of one pitch would be searched row by row. */
static void merge_terms(Sum *sum)
{
    int kept = 0;
    for (int i = 0; i < sum->count && sum->terms[i].stride; i++) {
        if (kept && sum->terms[kept - 1].stride == sum->terms[i].stride)
            sum->terms[kept - 1].steps += sum->terms[i].steps;
        else
            sum->terms[kept++] = sum->terms[i];
    }
    sum->count = kept;
}

static ae_index greatest_common_divisor(ae_index a, ae_index b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* Whether the terms can add up to a value from `least` to `most`. */
static bool can_reach(const Term *terms, int count, ae_index least, ae_index most, ae_index *budget)
{
    if (!count)
        return least <= 0 && 0 <= most;
    ae_index rest = 0, divisor = terms->stride;
    for (int i = 1; i < count; i++) {
        rest += terms[i].stride * terms[i].steps;
        divisor = greatest_common_divisor(divisor, terms[i].stride);
    }
    if (ae_floor_divide(most, divisor) * divisor < least)
        return false;
    ae_index first = ae_max(0, -ae_floor_divide(rest - least, terms->stride));
    ae_index last = ae_min(terms->steps, ae_floor_divide(most, terms->stride));
    for (ae_index steps = first; steps <= last; steps++) {
        ae_index taken = steps * terms->stride;
        if (--*budget < 0 || can_reach(terms + 1, count - 1, least - taken, most - taken, budget))
            return true;
    }
    return false;
}

bool ae_boxes_meet(const AeArray *first, const AeArray *second, ae_index distance, ae_index *budget)
{
    /* Counting the second box from its last element, so that all strides are added, elements meet where
     * -first->bytes < (first's sum) + (second's sum) - last < second->bytes. */
    Sum sum;
    sum.count = 0;
    add_terms(&sum, second);
    ae_index last = distance;
    for (int i = 0; i < sum.count; i++)
        last += sum.terms[i].stride * sum.terms[i].steps;
    add_terms(&sum, first);
    merge_terms(&sum);
    return --*budget < 0 || can_reach(sum.terms, sum.count, last - first->bytes + 1, last + second->bytes - 1, budget);
}

bool ae_results_stream(const AeArray *arrays, int count)
{
    /* The most last-level cache that a core can count on. The system's figure is for all the cores of a socket. */
    static const double CACHE_BYTES = 32 << 20;
    double total = 0;
    for (int i = 0; i < count; i++) {
        double bytes = arrays[i].flags & AE_ARRAY_READ ? 0 : arrays[i].bytes;
        for (int d = 0; d < arrays[i].rank; d++)
            bytes *= (double)arrays[i].dimensions[d].last - (double)arrays[i].dimensions[d].first + 1;
        total += bytes;
    }
    return total >= CACHE_BYTES;
}
