/* The heads of counted loops, in the many ways that people write them. */
#include "writer.h"

typedef struct {
    const char *name;
    bool is_unsigned;
} CounterType;

typedef struct {
    const char *start, *test, *step;
} Head;

static const CounterType *roll_counter_type(Writer *w)
{
    static const CounterType types[] = {{"int", false},     {"long", false},  {"size_t", true},
                                        {"unsigned", true}, {"short", false}, {"unsigned char", true}};
    return one_in(w->dice, 4) ? &ROLL_FROM(w->dice, types) : &types[0];
}

static Counter *add_counter(Writer *w, const char *stem, const CounterType *type)
{
    g_assert(w->counter_count < MAX_COUNTERS);
    Counter *counter = &w->counters[w->counter_count];
    *counter = (Counter){.name = fresh_name(w, stem),
                         .is_unsigned = type->is_unsigned,
                         .is_int = g_str_equal(type->name, "int"),
                         .step = 1,
                         .in_space = w->nest && w->nest->inside};
    return counter;
}

static int most_trips(const Counter *counter)
{
    return counter->window ? counter->most - counter->least + 1 : largest(counter->size);
}

static void write_head(Writer *w, const Counter *counter, const CounterType *type, Head head)
{
    bool ahead = one_in(w->dice, 5);
    if (ahead)
        declare_ahead(w, type->name, counter->name, one_in(w->dice, 3) ? NULL : "77");
    line(w, "for (%s%s = %s; %s; %s) {", ahead ? "" : text(w, "%s ", type->name), counter->name, head.start, head.test,
         head.step);
    w->indent++;
    w->counter_count++;
    w->trips *= most_trips(counter);
}

static Head upward(Writer *w, const Counter *counter)
{
    const char *name = counter->name, *size = size_name(counter->size);
    Head head = {text(w, "%d", counter->below), NULL, text(w, "%s++", name)};
    if (counter->is_unsigned)
        head.test = text(w, "%s < %s", plus(w, name, counter->above), size);
    else if (one_in(w->dice, 4))
        head.test = text(w, "%s <= %s", name, plus(w, size, -1 - counter->above));
    else
        head.test = text(w, "%s < %s", name, plus(w, size, -counter->above));
    return head;
}

static Head downward(Writer *w, Counter *counter, int stride)
{
    const char *name = counter->name, *size = size_name(counter->size);
    counter->step = -stride;
    return (Head){plus(w, size, -1 - counter->above), text(w, "%s >= %d", name, counter->below),
                  stride == 1 ? text(w, "--%s", name) : text(w, "%s -= %d", name, stride)};
}

static Head roll_head(Writer *w, Counter *counter, bool unit_step)
{
    const char *name = counter->name, *size = size_name(counter->size);
    const Counter *outer = w->counter_count > 0 && !counter[-1].window ? &counter[-1] : NULL;
    Head head = upward(w, counter);
    int shape = roll(w->dice, 20), stride = unit_step ? 1 : 2 + roll(w->dice, 2);
    if (shape == 10 && outer) {
        head.start = plus(w, outer->name, counter->below);
    } else if (shape == 11 && outer) {
        bool implied = outer->size == counter->size && outer->above >= counter->above;
        head.test =
            implied ? text(w, "%s <= %s", name, outer->name) : text(w, "%s <= %s && %s", name, outer->name, head.test);
    } else if (shape >= 12 && shape <= 14 && !counter->is_unsigned) {
        head = downward(w, counter, shape == 14 ? stride : 1);
    } else if (shape == 15 || shape == 16) {
        counter->step = stride;
        head.step = text(w, "%s += %d", name, stride);
    } else if (shape == 17 && !counter->above) {
        counter->step = -1;
        head = (Head){size, text(w, "%s-- > %d", name, counter->below), ""};
    } else if (shape == 18 && !counter->above && !counter->below) {
        head.test = text(w, "%s != %s", name, size);
    }
    return head;
}

void open_loop(Writer *w, Size size, int least_slack, bool unit_step)
{
    enter_part(w->dice);
    const CounterType *type = roll_counter_type(w);
    Counter *counter = add_counter(w, size == SIZE_N ? "i" : size == SIZE_M ? "j" : "t", type);
    int slack = size == SIZE_K ? 1 : 3;
    counter->size = size;
    counter->below = least_slack + (one_in(w->dice, 2) ? roll(w->dice, slack) : 0);
    counter->above = least_slack + (one_in(w->dice, 2) ? roll(w->dice, slack) : 0);
    write_head(w, counter, type, roll_head(w, counter, unit_step));
    leave_part(w->dice);
}

void open_window(Writer *w)
{
    static const CounterType type = {"int", false};
    static const struct {
        int least, most;
        const char *last;
    } windows[] = {{-1, 1, "1"}, {0, 2, "2"}, {-2, 2, "2"}, {0, LARGEST_K - 1, "k - 1"}, {0, 3, "3"}};
    int choice = roll(w->dice, G_N_ELEMENTS(windows));
    const char *last = windows[choice].last;
    /* The last kind ends where the data says. */
    const char *end = choice == G_N_ELEMENTS(windows) - 1 ? text(w, "(%s & 3)", integer(w, 30, 0)) : last;
    Counter *counter = add_counter(w, "u", &type);
    counter->window = true;
    counter->least = windows[choice].least;
    counter->most = windows[choice].most;
    counter->last = last;
    Head head = {text(w, "%d", counter->least), text(w, "%s <= %s", counter->name, end),
                 text(w, "%s++", counter->name)};
    write_head(w, counter, &type, head);
}

void close_loop(Writer *w)
{
    w->trips /= most_trips(&w->counters[--w->counter_count]);
    w->indent--;
    line(w, "}");
}
