/* A band of loops around an iteration, with annotations that are true, or one that is certainly false. */
#include "writer.h"

typedef enum { DAMAGE_NONE, DAMAGE_REGION, DAMAGE_PRECEDENCE } Damage;

static bool same_sizes(const Array *a, const Array *b)
{
    return a->rank == b->rank && memcmp(a->sizes, b->sizes, (gsize)a->rank * sizeof *a->sizes) == 0;
}

/* Each loop runs along its own dimension of the outputs, so no two iterations have the same place. */
static void choose_band(Writer *w, Nest *nest, const Array *output, bool whole)
{
    nest->rank = whole || !one_in(w->dice, 6) ? output->rank : 1;
    int rotation = one_in(w->dice, 5);
    for (int axis = 0; axis < nest->rank; axis++)
        nest->dimension[axis] = (axis + rotation) % output->rank;
    for (int a = 0; a < w->array_count; a++)
        nest->is_output[a] = (one_in(w->dice, 4) && same_sizes(&w->arrays[a], output)) || &w->arrays[a] == output;
}

static void open_band(Writer *w, Nest *nest, const Array *output, bool unit_step, int *scopes)
{
    for (int axis = 0; axis < nest->rank; axis++) {
        Size size = output->sizes[nest->dimension[axis]];
        if (size == SIZE_LENGTH)
            size = SIZE_M;
        open_loop(w, size, nest->mode == MODE_WAVEFRONT, unit_step);
        const Counter *counter = &w->counters[w->counter_count - 1];
        if (nest->mode != MODE_WAVEFRONT && one_in(w->dice, 4))
            nest->home[axis] = roll_between(w->dice, -counter->below, counter->above + w->margin);
        scopes[axis] = w->scalar_count;
        if (enter_part(w->dice) && axis < nest->rank - 1 && one_in(w->dice, 5)) {
            write_local(w);
            w->scalars[w->scalar_count - 1].assignable = nest->mode == MODE_FREE;
        }
        leave_part(w->dice);
    }
}

/* The first statement of the iteration, which nothing guards. */
static void write_certain_copy(Writer *w, Array *output, Array *source, int axis, int moved)
{
    const char *target = plain_element(w, output, WRITE, 0, 0), *value = plain_element(w, source, READ, axis, moved);
    if (output->type->kind == KIND_REAL || (output->type == source->type && output->type->kind != KIND_TOTAL))
        line(w, "%s = %s;", target, value);
    else
        line(w, "%s = (%s)to_integer((float)%s);", target, output->type->name, value);
}

static void choose_victim(Writer *w, Nest *nest, Array *output)
{
    Array *source = roll_array(w, READ);
    g_assert(source);
    bool read = !one_in(w->dice, 3) && !nest->is_output[source - w->arrays];
    nest->victim = read ? source : output;
    nest->victim_use = read ? READ : WRITE;
    write_certain_copy(w, output, source, 0, 0);
}

/* The band's counters, with the one on `axis` moved. */
static const char *iteration(Writer *w, int axis, int moved)
{
    const char *list = NULL;
    for (int i = 0; i < w->nest->rank; i++) {
        const char *place = plus(w, w->counters[w->nest->first_counter + i].name, i == axis ? moved : 0);
        list = list ? text(w, "%s, %s", list, place) : place;
    }
    return list;
}

static void write_each_once(Writer *w, const char *annotation, GPtrArray *arguments)
{
    for (guint i = 0; i < arguments->len; i++) {
        guint first = i;
        g_ptr_array_find_with_equal_func(arguments, arguments->pdata[i], g_str_equal, &first);
        if (first == i)
            line(w, "%s(%s);", annotation, (const char *)arguments->pdata[i]);
    }
}

static void write_precedence(Writer *w, const Nest *nest)
{
    if (!one_in(w->dice, 2) || nest->mode == MODE_FREE || nest->carries)
        return;
    if (nest->predecessors->len == 0)
        line(w, "AE_INDEPENDENT();");
    write_each_once(w, "AE_AFTER", nest->predecessors);
    if (one_in(w->dice, 2))
        write_each_once(w, "AE_REDUCE", nest->sums);
}

/* Values flow over one step along `axis`. No chain of double steps covers that, and a step back is a later iteration.
 */
static void write_false_precedence(Writer *w, int axis, int step)
{
    int choice = roll(w->dice, 3);
    w->refused = true;
    if (choice == 0)
        line(w, "AE_INDEPENDENT();");
    else
        line(w, "AE_AFTER(%s);", iteration(w, axis, choice == 1 ? -2 * step : step));
}

static void write_tile(Writer *w, const Nest *nest)
{
    static const char *const extents[] = {"0", "1", "2", "3", "7", "16", "33", "1000", "k", "m / 2"};
    const char *list = ROLL_FROM(w->dice, extents);
    for (int axis = 1; axis < nest->rank; axis++)
        list = text(w, "%s, %s", list, ROLL_FROM(w->dice, extents));
    line(w, "AE_TILE(%s);", list);
}

static void write_regions(Writer *w, const Nest *nest)
{
    for (Use use = READ; use <= WRITE; use++)
        for (int a = 0; a < w->array_count; a++) {
            bool falsified = nest->victim == &w->arrays[a] && nest->victim_use == use;
            if ((one_in(w->dice, 2) && !nest->undescribed[a]) || falsified)
                write_each_once(w, use == READ ? "AE_READS" : "AE_WRITES", nest->regions[use][a]);
        }
}

/* They are known only once the iteration is written, and are put in at its top. */
static void insert_annotations(Writer *w, const Nest *nest, gsize top, Damage damage, int axis)
{
    g_autofree char *body = g_strdup(w->text->str + top);
    g_string_truncate(w->text, top);
    enter_part(w->dice);
    if (one_in(w->dice, 2) || damage != DAMAGE_NONE) {
        line(w, "AE_SPACE(%s);", iteration(w, 0, 0));
        if (damage == DAMAGE_PRECEDENCE)
            write_false_precedence(w, axis, w->counters[nest->first_counter + axis].step);
        else
            write_precedence(w, nest);
        if (one_in(w->dice, 3))
            write_tile(w, nest);
        write_regions(w, nest);
    }
    leave_part(w->dice);
    g_string_append(w->text, body);
}

static void write_iteration(Writer *w, Nest *nest, Array *output, Damage damage)
{
    gsize top = w->text->len;
    int axis = roll(w->dice, nest->rank), step = w->counters[nest->first_counter + axis].step;
    nest->inside = true;
    w->may_break = nest->mode == MODE_FREE;
    enter_part(w->dice);
    if (damage == DAMAGE_REGION)
        choose_victim(w, nest, output);
    else if (damage == DAMAGE_PRECEDENCE)
        write_certain_copy(w, output, output, axis, -step);
    leave_part(w->dice);
    write_statements(w, roll(w->dice, 4), 2);
    if (enter_part(w->dice))
        write_store(w);
    leave_part(w->dice);
    insert_annotations(w, nest, top, damage, axis);
}

static void start_nest(Writer *w, Nest *nest)
{
    nest->first_counter = w->counter_count;
    nest->predecessors = g_ptr_array_new();
    nest->sums = g_ptr_array_new();
    nest->results = g_array_new(false, false, sizeof(Scalar));
    for (Use use = READ; use <= WRITE; use++)
        for (int a = 0; a < MAX_ARRAYS; a++)
            nest->regions[use][a] = g_ptr_array_new();
    w->nest = nest;
}

static void end_nest(Writer *w, Nest *nest)
{
    for (guint i = 0; i < nest->results->len && w->scalar_count < MAX_SCALARS / 2; i++)
        w->scalars[w->scalar_count++] = g_array_index(nest->results, Scalar, i);
    g_ptr_array_unref(nest->predecessors);
    g_ptr_array_unref(nest->sums);
    g_array_unref(nest->results);
    for (Use use = READ; use <= WRITE; use++)
        for (int a = 0; a < MAX_ARRAYS; a++)
            g_ptr_array_unref(nest->regions[use][a]);
    w->nest = NULL;
}

void write_nest(Writer *w, bool damaged)
{
    static const Mode modes[] = {MODE_PARALLEL, MODE_PARALLEL, MODE_PARALLEL, MODE_WAVEFRONT, MODE_FREE};
    Nest nest = {.mode = ROLL_FROM(w->dice, modes)};
    Damage damage = DAMAGE_NONE;
    if (damaged) {
        damage = nest.mode == MODE_PARALLEL ? DAMAGE_REGION : DAMAGE_PRECEDENCE;
        nest.mode = damage == DAMAGE_REGION ? MODE_PARALLEL : MODE_WAVEFRONT;
    }
    Array *output = &w->arrays[roll(w->dice, w->array_count)];
    start_nest(w, &nest);
    enter_part(w->dice);
    choose_band(w, &nest, output, damaged);
    leave_part(w->dice);

    int outer_scalars = w->scalar_count, scopes[MAX_DIMENSIONS] = {0};
    if (nest.mode == MODE_FREE) {
        const Type *type = roll_type(w);
        const char *name = fresh_name(w, "carried");
        declare_ahead(w, type->name, name, "1");
        w->scalars[w->scalar_count++] = (Scalar){name, type, .assignable = true, .used = true};
    }
    open_band(w, &nest, output, damaged, scopes);
    write_iteration(w, &nest, output, damage);
    for (int axis = nest.rank - 1; axis >= 0; axis--) {
        drop_scalars(w, scopes[axis]);
        close_loop(w);
    }
    drop_scalars(w, outer_scalars);
    end_nest(w, &nest);
}
