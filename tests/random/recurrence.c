/* A random recurrence in the manner of an alignment, in one of the ways that people store them. Each step adds less
 * than 2^13 to a signed value, so no path through a matrix overflows it. */
#include "kernel.h"
#include "writer.h"

enum { MAX_FIELDS = 3, LONGEST_IN_BATCH = 320 };

typedef enum {
    KEPT_MATRIX,
    KEPT_FLAT,
    KEPT_TABLE,
    KEPT_TESTED, /* a matrix whose loops start at 0, and test for the border */
    KEPT_ROLLING,
    KEPT_SWAPPED,
    KEPT_COPIED,
    KEPT_PARITY,
    KEPT_BATCH, /* rolling rows that belong to one of many ragged pairs */
} Keeping;

typedef struct {
    Writer *w;
    const Type *type;
    Keeping keeping;
    int fields, computed; /* the first `computed` have their values in the cell at hand */
    int result;           /* which reduction */
    bool traces;
} Recurrence;

static const char *const field_names[MAX_FIELDS] = {"h", "e", "f"};

static bool rolls(const Recurrence *r)
{
    return r->keeping == KEPT_ROLLING || r->keeping == KEPT_BATCH;
}

static bool has_old_rows(const Recurrence *r)
{
    return r->keeping == KEPT_SWAPPED || r->keeping == KEPT_COPIED;
}

/* `is_old` if the row is not the one that the cells are storing. */
static const char *in_row(const Recurrence *r, int field, const char *row, bool is_old, const char *column)
{
    Writer *w = r->w;
    const char *name = field_names[field];
    if (r->keeping == KEPT_FLAT)
        return text(w, "%s[(%s) * width + %s]", name, row, column);
    if (r->keeping == KEPT_PARITY)
        return text(w, "%s[(%s) %% 2][%s]", name, row, column);
    if (has_old_rows(r))
        return text(w, "%s%s[%s]", name, is_old ? "_old" : "", column);
    return rolls(r) ? text(w, "%s[%s]", name, column) : text(w, "%s[%s][%s]", name, row, column);
}

static const char *stored(const Recurrence *r, int field, int up, const char *column)
{
    return in_row(r, field, plus(r->w, "i", -up), up, column);
}

static const char *neighbour(const Recurrence *r)
{
    Writer *w = r->w;
    int field = roll(w->dice, r->fields), place = roll(w->dice, field < r->computed ? 4 : 3);
    if (place == 3)
        return text(w, "%s_now", field_names[field]);
    if (rolls(r) && place == 0)
        return text(w, "%s_diagonal", field_names[field]);
    return stored(r, field, place != 2, place == 1 ? "j" : "j - 1");
}

static const char *addend(const Recurrence *r)
{
    static const char *const terms[] = {"1",
                                        "gap",
                                        "(a[i - 1] == b[j - 1] ? 2 : -1)",
                                        "(a[i - 1] == b[j - 1] ? gain : -gap)",
                                        "(a[i - 1] != b[j - 1])",
                                        "table[a[i - 1] & 7][b[j - 1] & 7]",
                                        "abs(a[i - 1] - b[j - 1])",
                                        "b[j - 1]",
                                        "a[i - 1]",
                                        "(i + j) % 3",
                                        "cost[i][j]"};
    return terms[roll(r->w->dice, G_N_ELEMENTS(terms) - (r->keeping == KEPT_BATCH))];
}

static const char *candidate(const Recurrence *r, int depth)
{
    Writer *w = r->w;
    int choice = roll(w->dice, depth ? 14 : 4);
    const char *first = choice < 4 ? neighbour(r) : candidate(r, depth - 1);
    if (choice == 0)
        return first;
    if (choice < 4)
        return text(w, "(%s %c %s)", first, choice == 1 ? '+' : '-', addend(r));
    if (choice == 4)
        return text(w, "LARGER(%s, 0)", first);
    const char *second = candidate(r, depth - 1);
    if (choice == 5)
        return text(w, "(a[i - 1] == b[j - 1] ? %s : %s)", first, second);
    if (choice == 6 && r->type->kind != KIND_BOUNDED)
        return text(w, r->type->kind == KIND_REAL ? "((%s + %s) / 2)" : "(%s ^ %s)", first, second);
    return text(w, "%s(%s, %s)", choice < 10 ? "SMALLER" : "LARGER", first, second);
}

static void write_result(const Recurrence *r)
{
    static const char *const results[] = {"",
                                          "best = LARGER(best, h_now);",
                                          "if (h_now > best) best = h_now, best_i = i, best_j = j;",
                                          "if (h_now >= best) best = h_now, best_i = i, best_j = j;",
                                          "if (h_now < best) best = h_now, best_j = j;",
                                          "best_i += h_now > 2;",
                                          "if (h_now > row_best) row_best = h_now;"};
    line(r->w, "%s", results[r->result]);
}

static void write_cell(Recurrence *r)
{
    Writer *w = r->w;
    line(w, "for (int j = %d; j <= columns; j++) {", r->keeping != KEPT_TESTED);
    w->indent++;
    if (r->keeping == KEPT_TESTED)
        line(w, "if (i == 0 || j == 0) { h[i][j] = i - j; e[i][j] = f[i][j] = 0; continue; }");
    for (; r->computed < r->fields; r->computed++) {
        enter_part(w->dice);
        line(w, "%s %s_now = %s;", r->type->name, field_names[r->computed], candidate(r, 2));
        leave_part(w->dice);
    }
    for (int field = 0; field < r->fields; field++) {
        if (rolls(r))
            line(w, "%s_diagonal = %s;", field_names[field], stored(r, field, 1, "j"));
        line(w, "%s = %s_now;", stored(r, field, 0, "j"), field_names[field]);
    }
    write_result(r);
    if (r->traces)
        line(w, "moves[i][j] = (h_now > %s_now - 1) | (a[i - 1] == b[j - 1]) << 1;", field_names[r->fields - 1]);
    w->indent--;
    line(w, "}");
}

static const char *border(const Recurrence *r, const char *counter)
{
    int choice = roll(r->w->dice, 4);
    if (choice == 3 && r->type->kind != KIND_NARROW)
        return r->type->kind == KIND_REAL ? "-INFINITY" : "-(1 << 30)";
    return choice ? text(r->w, "%s * -%s", counter, choice == 1 ? "2" : "gap") : "0";
}

static void write_rows(Recurrence *r)
{
    Writer *w = r->w;
    const char *type = r->type->name;
    line(w, "for (int i = %d; i <= rows; i++) {", r->keeping != KEPT_TESTED);
    w->indent++;
    line(w, "%s row_best = 0;", type);
    for (int field = 0; field < r->fields; field++) {
        if (rolls(r))
            line(w, "%s %s_diagonal = %s[0]; (void)%s_diagonal;", type, field_names[field], field_names[field],
                 field_names[field]);
        if (!one_in(w->dice, 3) && r->keeping != KEPT_TESTED)
            line(w, "%s = %s;", stored(r, field, 0, "0"), border(r, "i"));
    }
    write_cell(r);
    line(w, r->result == 6 ? "if (row_best > best) best = row_best, best_i = i;" : "(void)row_best;");
    for (int field = 0; field < r->fields; field++) {
        const char *name = field_names[field];
        if (r->keeping == KEPT_SWAPPED)
            line(w, "%s *%s_held = %s; %s = %s_old; %s_old = %s_held;", type, name, name, name, name, name, name);
        else if (r->keeping == KEPT_COPIED)
            line(w, "memcpy(%s_old, %s, (columns + 1) * sizeof *%s);", name, name, name);
    }
    w->indent--;
    line(w, "}");
}

static void write_fill(const Recurrence *r, int field, int kind)
{
    static const char *const ends[] = {"columns + 1", "columns + 1", "columns + 1", "columns", "width", "width / 2"};
    Writer *w = r->w;
    int first = one_in(w->dice, 4);
    const char *row = kind && r->keeping != KEPT_TABLE ? "1" : "0", *end = ROLL_FROM(w->dice, ends);
    if (r->keeping <= KEPT_FLAT && one_in(w->dice, 4))
        line(w, "memset(%s, 0, sizeof(%s) * height * width);", field_names[field], r->type->name);
    else if (kind < 2)
        line(w, "for (int j = %d; j < %s; j++) %s = %s;", first, end, in_row(r, field, row, !kind, "j"),
             border(r, "j"));
    else if (kind == 2)
        line(w, "for (int i = %d; i <= rows; i++) %s = %s;", first, stored(r, field, 0, "0"), border(r, "i"));
    else
        line(w, "%s = 7;", in_row(r, field, "0", true, "0"));
}

/* Together they may cover the borders in part, in whole or twice. */
static void write_fills(const Recurrence *r)
{
    for (int field = 0; field < r->fields; field++)
        for (int count = roll(r->w->dice, 4), fill = 0; fill < count; fill++)
            write_fill(r, field, fill ? roll(r->w->dice, 4) : 0);
}

static void write_later_load(const Recurrence *r)
{
    Writer *w = r->w;
    const char *row = one_in(w->dice, 5) ? "0" : "rows", *column = one_in(w->dice, 5) ? "0" : "columns";
    line(w, "last = %s;", in_row(r, roll(w->dice, r->fields), row, !one_in(w->dice, 3), column));
}

static void write_pair(Recurrence *r)
{
    Writer *w = r->w;
    line(w, "{");
    w->indent++;
    if (enter_part(w->dice))
        write_fills(r);
    leave_part(w->dice);
    write_rows(r);
    if (enter_part(w->dice) && one_in(w->dice, 2))
        write_later_load(r);
    leave_part(w->dice);
    w->indent--;
    line(w, "}");
}

static void write_batch(Recurrence *r)
{
    Writer *w = r->w;
    line(w, "for (int pair = 0; pair < n; pair++) {");
    w->indent++;
    bool ragged = !one_in(w->dice, 3);
    line(w, "int rows = %s, columns = %s, best_i = 0, best_j = 0;", ragged ? "pick[2 * pair] % 23" : "k + 9",
         ragged ? "pick[2 * pair + 1]" : "m");
    line(w, "const signed char *a = texts + pair, *b = texts + 2 * pair;");
    line(w, "%s best = 0;", r->type->name);
    for (int field = 0; field < r->fields; field++) {
        const char *name = field_names[field];
        line(w, "%s %s[%s];", r->type->name, name,
             one_in(w->dice, 3) ? "columns + 1" : text(w, "%d", LONGEST_IN_BATCH));
        line(w, "for (int j = 0; j <= columns; j++)");
        line(w, "    %s[j] = %s;", name, border(r, "j"));
    }
    write_rows(r);
    line(w, "found[0][pair] = best, found[1][pair] = h[columns], found[2][pair] = best_i * 3 + best_j;");
    line(w, "(void)a, (void)b;");
    w->indent--;
    line(w, "}");
}

static void declare_field(const Recurrence *r, const char *name, bool compared)
{
    Writer *w = r->w;
    const char *type = r->type->name;
    const char *block = text(w, "input(NULL, %s, sizeof(%s), (height + 1) * width, %d)",
                             r->type->kind == KIND_REAL ? "REALS" : "SMALL", type, compared);
    if (r->keeping == KEPT_TABLE)
        line(w, "%s **%s = rows_of(%s, height, width * sizeof(%s));", type, name, block, type);
    else if (r->keeping == KEPT_MATRIX || r->keeping == KEPT_TESTED || r->keeping == KEPT_PARITY)
        line(w, "%s (*%s)[width] = %s;", type, name, block);
    else
        line(w, "%s *%s = %s, *%s_old = %s + width; (void)%s_old;", type, name, block, name, name, name);
    line(w, "(void)%s;", name);
}

static void write_inputs(const Recurrence *r, bool scratch)
{
    Writer *w = r->w;
    line(w, "USE_SIZES;");
    line(w, "int gap = k, gain = k == 4 ? 700 : 2 * k;");
    line(w, "const signed char *texts = input(NULL, SMALL, 1, 2 * length, 0);");
    line(w, "const signed char (*table)[8] = input(NULL, SMALL, 1, 64, 0);");
    line(w, "(void)gap, (void)gain, (void)table;");
    if (r->keeping == KEPT_BATCH) {
        line(w, "%s (*found)[height] = input(NULL, FLAGS, sizeof(%s), 3 * height, 1);", r->type->name, r->type->name);
        return;
    }
    line(w, "int rows = n, columns = m, best_i = 0, best_j = 0;");
    line(w, "const signed char *a = texts, *b = texts + height, (*cost)[width] = input(NULL, SMALL, 1, height * width, "
            "0);");
    line(w, "uint8_t (*moves)[width] = input(NULL, BITS, 1, height * width, 1);");
    line(w, "%s best = 0, last = 0;", r->type->name);
    line(w, "(void)a, (void)b, (void)cost, (void)moves;");
    for (int field = 0; field < MAX_FIELDS; field++)
        declare_field(r, field_names[field], !scratch);
}

static void write_trials(Writer *w)
{
    static const int sizes[] = {5, 0, 1, 2, 17, 31, 33, 64, 70, 129, 150, 260};
    for (int trial = 0; trial < 5; trial++) {
        if (enter_part(w->dice)) {
            int n = ROLL_FROM(w->dice, sizes), m = ROLL_FROM(w->dice, sizes);
            line(w, "trial(kernel_%u, %u, %d, %d, %d, 1, %d);", w->number, w->number, n, m, 1 + roll(w->dice, 4),
                 trial == 4 ? 2 : trial % 2);
        }
        leave_part(w->dice);
    }
}

void write_recurrence(GString *source, Dice *dice)
{
    static const char *const types[] = {"int", "int", "int", "float", "int16_t", "uint32_t", "double", "uint8_t"};
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
    Writer writer = {.dice = dice, .number = dice->recipe->seed, .strings = strings, .text = source}, *w = &writer;
    Recurrence r = {.w = w, .type = type_named(ROLL_FROM(dice, types))};
    r.keeping = one_in(dice, 6) ? KEPT_BATCH : (Keeping)roll(dice, KEPT_BATCH);
    r.fields = 1 + roll(dice, MAX_FIELDS);
    r.result = roll(dice, 7);
    r.traces = one_in(dice, 4) && r.keeping != KEPT_BATCH;
    bool scratch = one_in(dice, 3) && r.keeping != KEPT_BATCH;

    line(w, KERNEL_START "%u */\nstatic void kernel_%u(SIZES)\n{", w->number, w->number);
    w->indent++;
    write_inputs(&r, scratch);
    line(w, "AE_KERNEL(kernel_%u)%s%s", w->number, scratch ? " AE_SCRATCH(h, e, f)" : "",
         scratch && has_old_rows(&r) ? " AE_SCRATCH(h_old, e_old, f_old)" : "");
    enter_part(dice);
    (r.keeping == KEPT_BATCH ? write_batch : write_pair)(&r);
    leave_part(dice);
    if (r.keeping != KEPT_BATCH)
        line(w, "show(\"best\", best), show(\"best_i\", best_i), show(\"best_j\", best_j), show(\"last\", last);");
    g_string_append_printf(source, "}\nstatic void try_%u(void)\n{\n", w->number);
    write_trials(w);
    g_string_append(source, "}\n\n");
}
