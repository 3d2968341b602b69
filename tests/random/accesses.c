/* Accesses that stay inside their arrays, each with a region that covers it. */
#include "writer.h"

/* `region` is NULL if none can be written at the top of the iteration. */
typedef struct {
    const char *index, *region;
} Subscript;

const char *extent(Writer *w, const Array *array, int dimension)
{
    static const char *const with_margin[] = {"height", "width", "depth", "length"};
    Size size = array->sizes[dimension];
    if (array->form == FORM_GLOBAL)
        return text(w, "%d", largest(size) + MARGIN);
    return w->margin ? with_margin[size] : size_name(size);
}

static bool fits(const Counter *counter, Size size)
{
    return !counter->window && (counter->size == size || size == SIZE_LENGTH);
}

static int room_beyond(const Writer *w, Size size)
{
    return size == SIZE_LENGTH ? MARGIN : w->margin;
}

static const Counter *innermost_counter(const Writer *w, Size size, int skipped)
{
    const Counter *found = NULL;
    for (int i = w->counter_count - 1; i >= 0 && skipped >= 0; i--)
        if (fits(&w->counters[i], size)) {
            found = &w->counters[i];
            skipped--;
        }
    return found;
}

/* Whether the array's subscripts along the band are dictated by the nest. */
static bool is_bound(const Writer *w, const Array *array)
{
    return w->nest && w->nest->mode != MODE_FREE && w->nest->is_output[array - w->arrays];
}

bool can_access(const Writer *w, const Array *array, Use use)
{
    bool restricted = w->nest && w->nest->mode != MODE_FREE;
    if (is_bound(w, array) ? !w->nest->inside : restricted && use & WRITE)
        return false;
    for (int d = 0; d < array->rank; d++)
        if (!room_beyond(w, array->sizes[d]) && !innermost_counter(w, array->sizes[d], 0))
            return false;
    return true;
}

Array *roll_array(Writer *w, Use use)
{
    int first = roll(w->dice, MAX_ARRAYS * 12);
    for (int i = 0; i < w->array_count; i++) {
        Array *array = &w->arrays[(first + i) % w->array_count];
        if (can_access(w, array, use))
            return array;
    }
    return NULL;
}

static Subscript point(const char *index, bool in_space)
{
    return (Subscript){index, in_space ? NULL : index};
}

static Subscript shifted(Writer *w, const Counter *counter, int offset)
{
    Subscript result = point(plus(w, counter->name, offset), false);
    if (counter->in_space)
        result.region = text(w, "AE_SPAN(%d, %s)", counter->below + offset,
                             plus(w, size_name(counter->size), offset - 1 - counter->above));
    return result;
}

static Subscript plain_subscript(Writer *w, const Counter *counter, int room)
{
    if (!counter)
        return point(text(w, "%d", roll(w->dice, room)), false);
    return shifted(w, counter, one_in(w->dice, 2) ? roll_between(w->dice, -counter->below, counter->above + room) : 0);
}

static Subscript windowed(Writer *w, const Counter *counter, const Counter *window, int room)
{
    int low = -counter->below - window->least, high = counter->above + room - window->most;
    if (low > high)
        return plain_subscript(w, counter, room);
    const char *centre = plus(w, counter->name, roll_between(w->dice, low, high));
    Subscript result = point(text(w, "%s + %s", centre, window->name), true);
    if (!counter->in_space)
        result.region = window->least < 0 ? text(w, "AE_AROUND(%s, %s)", centre, window->last)
                                          : text(w, "AE_SPAN(%s, %s + %s)", centre, centre, window->last);
    return result;
}

static Subscript distorted(Writer *w, const Counter *counter, Size size)
{
    const char *name = counter->is_int ? counter->name : text(w, "(int)%s", counter->name);
    const char *end = size_name(counter->size), *index;
    const Counter *other = innermost_counter(w, SIZE_LENGTH, 1);
    int choice = roll(w->dice, size == SIZE_LENGTH ? 11 : 7), by = 1 + roll(w->dice, 3);
    switch (choice) {
    case 0:
        index = text(w, "%s - 1 - %s", end, counter->name);
        break;
    case 1:
        index = text(w, "LARGER(%s - %d, 0)", name, by);
        break;
    case 2:
        index = text(w, "SMALLER(%s + %d, %s - 1)", name, by, end);
        break;
    case 3:
        index = text(w, "clamp(%s + %d, 0, %s - 1)", name, 2 * by - 3, end);
        break;
    case 4:
        index = text(w, "(%s + %d) %% %s", counter->name, by, end);
        break;
    case 5:
        index = text(w, "%s / %d", counter->name, by + 1);
        break;
    case 6:
        index = text(w, "%s %% %d", counter->name, by + 1);
        break;
    case 7:
    case 8:
        index = text(w, "2 * %s + %d", counter->name, by);
        break;
    default:
        return point(text(w, "%s + %s", counter->name, other->name), counter->in_space || other->in_space);
    }
    return point(index, counter->in_space);
}

/* The values of `pick` lie below the extent of SIZE_M. */
static Subscript indirect(Writer *w, Array *array, int dimension, const Counter *counter, int room)
{
    Size size = array->sizes[dimension];
    Subscript result;
    if (room && one_in(w->dice, 2)) {
        result = (Subscript){text(w, "(%s & %d)", integer(w, 30, 0), room - 1), text(w, "AE_SPAN(0, %d)", room - 1)};
        array->needs_shape = true;
    } else if (counter && (size == SIZE_M || size == SIZE_LENGTH)) {
        result.index = text(w, "pick[%s]", counter->name);
        result.region = text(w, "AE_SPAN(0, %s - 1)", extent(w, array, dimension));
    } else {
        return plain_subscript(w, counter, room);
    }
    if (array->form == FORM_VLA || array->form == FORM_GLOBAL)
        result.region = "AE_ALL";
    return result;
}

static Subscript any_subscript(Writer *w, Array *array, int dimension, bool plain)
{
    Size size = array->sizes[dimension];
    const Counter *counter = innermost_counter(w, size, one_in(w->dice, 4));
    const Counter *last = counter ? &w->counters[w->counter_count - 1] : NULL;
    int room = room_beyond(w, size), choice = plain ? 0 : roll(w->dice, 20);
    if (choice == 19)
        return indirect(w, array, dimension, counter, room);
    if (choice == 18 && room)
        return plain_subscript(w, NULL, room);
    if (choice >= 15 && counter)
        return distorted(w, counter, size);
    if (choice >= 4 && last && last->window)
        return windowed(w, counter, last, room);
    return plain_subscript(w, counter, room);
}

/* Notes that the iteration reads what the one at these distances writes, if that is an earlier one. */
static void add_predecessor(Writer *w, const int *distances)
{
    const Counter *band = &w->counters[w->nest->first_counter];
    const char *arguments = NULL;
    int order = 0;
    for (int axis = 0; axis < w->nest->rank; axis++) {
        if (distances[axis] % band[axis].step)
            return;
        order = order ? order : distances[axis] * band[axis].step;
        const char *place = plus(w, band[axis].name, distances[axis]);
        arguments = arguments ? text(w, "%s, %s", arguments, place) : place;
    }
    if (order < 0)
        g_ptr_array_add(w->nest->predecessors, (void *)arguments);
}

static const char *spell(Writer *w, const Array *array, const char *const *indices, int member)
{
    const char *base = array->name, *flat = indices[0];
    if (array->form == FORM_VLA || array->form == FORM_GLOBAL || array->form == FORM_TABLE) {
        for (int d = 0; d < array->rank; d++)
            base = text(w, "%s[%s]", base, indices[d]);
        return base;
    }
    for (int d = 1; d < array->rank; d++) {
        bool own_pitch = array->form == FORM_HANDLE && d == array->rank - 1;
        flat =
            text(w, "(%s) * %s + (%s)", flat, own_pitch ? text(w, "%s->pitch", base) : extent(w, array, d), indices[d]);
    }
    if (array->form == FORM_STRUCTS)
        return text(w, "%s[%s].%c", base, flat, 'x' + member);
    return text(w, array->form == FORM_HANDLE ? "%s->data[%s]" : "%s[%s]", base, flat);
}

static void record(Writer *w, const Array *array, Use use, const char **regions, int member)
{
    Nest *nest = w->nest;
    if (!nest || !nest->inside)
        return;
    for (int d = 0; d < array->rank; d++)
        if (!regions[d]) {
            nest->undescribed[array - w->arrays] = true;
            regions[d] = "0";
        }
    for (Use one = READ; one <= WRITE; one++) {
        if (!(use & one))
            continue;
        GPtrArray *list = nest->regions[one][array - w->arrays];
        bool falsified = nest->victim == array && nest->victim_use == one;
        w->refused |= falsified;
        /* A victim's only region lies beside its first access, which is certain. */
        if (falsified && list->len == 0)
            regions[array->rank - 1] = plus(w, regions[array->rank - 1], 1);
        if (!falsified || list->len == 0)
            g_ptr_array_add(list, (void *)spell(w, array, regions, member));
    }
}

/* `distances` from the iteration's own place, along the band, matter only for an output. */
static const char *element_at(Writer *w, Array *array, Use use, const int *distances, bool plain)
{
    const char *indices[MAX_DIMENSIONS] = {0}, *regions[MAX_DIMENSIONS] = {0};
    if (is_bound(w, array)) {
        for (int axis = 0; axis < w->nest->rank; axis++) {
            int d = w->nest->dimension[axis];
            const Counter *counter = &w->counters[w->nest->first_counter + axis];
            indices[d] = regions[d] = plus(w, counter->name, w->nest->home[axis] + distances[axis]);
        }
        add_predecessor(w, distances);
    }
    for (int d = 0; d < array->rank; d++) {
        if (indices[d])
            continue;
        enter_part(w->dice);
        Subscript subscript = any_subscript(w, array, d, plain);
        leave_part(w->dice);
        indices[d] = subscript.index;
        regions[d] = subscript.region;
    }
    int member = plain ? 0 : roll(w->dice, array->members);
    record(w, array, use, regions, member);
    const char *spelled = spell(w, array, indices, member);
    if (array->form != FORM_POINTER)
        return spelled;
    int name_length = (int)strlen(array->name), index_length = (int)strlen(spelled) - name_length - 2;
    return text(w, "(*(%s + (%.*s)))", array->name, index_length, spelled + name_length + 1);
}

const char *element(Writer *w, Array *array, Use use)
{
    int distances[MAX_DIMENSIONS] = {0};
    if (is_bound(w, array) && w->nest->mode == MODE_WAVEFRONT && use == READ)
        for (int axis = 0; axis < w->nest->rank; axis++) {
            const Counter *counter = &w->counters[w->nest->first_counter + axis];
            distances[axis] = roll_between(w->dice, -counter->below, counter->above);
        }
    return element_at(w, array, use, distances, false);
}

const char *plain_element(Writer *w, Array *array, Use use, int axis, int moved)
{
    int distances[MAX_DIMENSIONS] = {0};
    distances[axis] = moved;
    return element_at(w, array, use, distances, true);
}
