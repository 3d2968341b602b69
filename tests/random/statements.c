/* The statements of an iteration. */
#include "writer.h"

/* Keeps runs short, and the terms of a KIND_TOTAL few. */
enum { MOST_TRIPS = 130000 };

void write_store(Writer *w)
{
    Array *array = roll_array(w, WRITE);
    if (!array)
        return;
    bool compound = one_in(w->dice, 3);
    const char *target = element(w, array, compound ? UPDATE : WRITE);
    line(w, "%s%s;", target, assignment(w, array->type, compound));
}

void write_local(Writer *w)
{
    const Type *type = roll_type(w);
    const char *name = fresh_name(w, "v"), *value = assignment(w, type, false);
    if (one_in(w->dice, 6)) {
        declare_ahead(w, type->name, name, "1");
        line(w, "%s%s;", name, value);
    } else {
        line(w, "%s %s%s;", type->name, name, value);
    }
    add_scalar(w, name, type, true);
}

/* Of one of the first `count` scalars. */
static void write_update(Writer *w, int count)
{
    int skipped = one_in(w->dice, 4);
    Scalar *target = NULL;
    for (int i = count - 1; i >= 0 && skipped >= 0; i--)
        if (w->scalars[i].assignable) {
            target = &w->scalars[i];
            skipped--;
        }
    if (!target) {
        write_store(w);
        return;
    }
    /* A use in its own update does not take its value any further. */
    bool used = target->used;
    target->used = true;
    line(w, "%s%s;", target->name, assignment(w, target->type, !one_in(w->dice, 3)));
    target->used = used;
}

/* Ends with an effect, unless that is muted. */
static void write_body(Writer *w, int depth)
{
    int first = w->scalar_count;
    write_statements(w, roll(w->dice, 3), depth - 1);
    if (enter_part(w->dice)) {
        if (one_in(w->dice, 3))
            write_store(w);
        else
            write_update(w, first);
    }
    leave_part(w->dice);
    drop_scalars(w, first);
}

static void write_indented(Writer *w, int depth)
{
    w->indent++;
    write_body(w, depth);
    w->indent--;
}

static void write_if(Writer *w, int depth)
{
    line(w, "if (%s) {", condition(w, 1));
    write_indented(w, depth);
    if (one_in(w->dice, 2)) {
        line(w, "} else {");
        write_indented(w, depth);
    }
    line(w, "}");
}

/* Within it, accesses reach further than they may elsewhere. */
static void write_border_guard(Writer *w, int depth)
{
    Counter *counter = &w->counters[roll(w->dice, w->counter_count)], before = *counter;
    if (counter->window)
        return;
    if (one_in(w->dice, 2))
        line(w, "if (%s >= %d) {", counter->name, ++counter->below);
    else
        line(w, "if (%s + %d < %s) {", counter->name, ++counter->above, size_name(counter->size));
    write_indented(w, depth);
    line(w, "}");
    *counter = before;
}

static void write_switch(Writer *w, int depth)
{
    line(w, "switch ((q + %s) %% 4) {", integer(w, 29, 1));
    line(w, "case 1:");
    line(w, "case -2: {");
    write_indented(w, depth - 1);
    line(w, one_in(w->dice, 2) ? "} __attribute__((fallthrough));" : "} break;");
    line(w, "case 0: {");
    write_indented(w, depth - 1);
    line(w, "} break;");
    if (one_in(w->dice, 2)) {
        line(w, "default: {");
        write_indented(w, depth - 1);
        line(w, "}");
    }
    line(w, "}");
}

static void write_goto(Writer *w, int depth)
{
    const char *label = fresh_name(w, "skip");
    line(w, "if (%s)", condition(w, 1));
    line(w, "    goto %s;", label);
    line(w, "{");
    write_indented(w, depth);
    line(w, "}");
    line(w, "%s:;", label);
}

static void write_jump(Writer *w)
{
    line(w, "if (%s)", condition(w, 1));
    line(w, one_in(w->dice, 2) && w->may_break ? "    break;" : "    continue;");
}

static void write_inner_body(Writer *w, int depth)
{
    bool outer_may_break = w->may_break;
    w->may_break = true;
    write_body(w, depth);
    w->may_break = outer_may_break;
}

static void write_inner_loop(Writer *w, int depth)
{
    Size size = roll(w->dice, SIZE_LENGTH);
    if (w->trips * 5 > MOST_TRIPS)
        return;
    write_local(w);
    Scalar *accumulator = &w->scalars[w->scalar_count - 1];
    accumulator->used = true;
    if (one_in(w->dice, 2) || w->trips * largest(size) > MOST_TRIPS)
        open_window(w);
    else
        open_loop(w, size, 0, false);
    write_inner_body(w, depth);
    close_loop(w);
    accumulator->used = false;
}

/* The test itself makes the progress, so `continue` cannot make the loop endless. */
static void write_while(Writer *w, int depth)
{
    enum { TRIPS = 4 };
    if (w->trips * TRIPS > MOST_TRIPS)
        return;
    const char *name = fresh_name(w, "left");
    bool tests_last = one_in(w->dice, 3);
    line(w, "int %s = %s %% 16;", name, integer(w, 30, 1));
    add_scalar(w, name, type_named("int"), false);
    line(w, "%s {", tests_last ? "do" : text(w, "while ((%s /= 2) != 0)", name));
    w->trips *= TRIPS;
    w->indent++;
    write_inner_body(w, depth);
    w->indent--;
    w->trips /= TRIPS;
    line(w, "}%s", tests_last ? text(w, " while ((%s /= 2) != 0);", name) : "");
}

static void write_local_array(Writer *w)
{
    const Type *type = roll_type(w);
    const char *array = fresh_name(w, "table"), *name = fresh_name(w, "v");
    const char *first = value_for(w, type, 1), *second = value_for(w, type, 1);
    line(w, "%s %s[4] = {%s, %s};", type->name, array, first, second);
    const char *index = integer(w, 30, 0);
    line(w, "%s[%s & 3]%s;", array, index, assignment(w, type, true));
    line(w, "%s %s = %s[%s & 3];", type->name, name, array, integer(w, 30, 0));
    add_scalar(w, name, type, true);
}

static void write_through_pointer(Writer *w)
{
    Array *array = roll_array(w, WRITE);
    if (!array)
        return;
    const char *name = fresh_name(w, "at");
    line(w, "%s *%s = &%s;", array->type->name, name, element(w, array, UPDATE));
    w->refused = w->nest->victim == array;
    line(w, "*%s%s;", name, assignment(w, array->type, true));
}

static void write_statement(Writer *w, int depth)
{
    enum { SIMPLE = 15, ALL = 27 };
    int choice = roll(w->dice, depth > 0 ? ALL : SIMPLE);
    if (choice < 2)
        write_store(w);
    else if (choice < 7)
        write_local(w);
    else if (choice < 9)
        write_update(w, w->scalar_count);
    else if (choice < 12)
        write_reduction(w);
    else if (choice == 12)
        write_jump(w);
    else if (choice == 13)
        write_local_array(w);
    else if (choice == 14)
        write_through_pointer(w);
    else if (choice < 18)
        write_if(w, depth);
    else if (choice < 23)
        write_inner_loop(w, depth);
    else if (choice == 23)
        write_border_guard(w, depth);
    else if (choice == 24)
        write_while(w, depth);
    else if (choice == 25)
        write_switch(w, depth);
    else
        write_goto(w, depth);
}

void write_statements(Writer *w, int count, int depth)
{
    enter_part(w->dice);
    for (int i = 0; i < count; i++) {
        if (enter_part(w->dice))
            write_statement(w, depth);
        leave_part(w->dice);
    }
    leave_part(w->dice);
}
