/* A random kernel: control around its nests, the function that holds it, and the code that runs it. */
#include "kernel.h"

#include <string.h>

#include "arrays.h"

static void write_nests(Writer *w, int count, bool damaged)
{
    enter_part(w->dice);
    for (int i = 0; i < count; i++) {
        if (enter_part(w->dice) || (damaged && i == 0))
            write_nest(w, damaged && i == 0);
        leave_part(w->dice);
    }
    leave_part(w->dice);
}

static void write_swap(Writer *w)
{
    const char *held = fresh_name(w, "held");
    line(w, "%s = a;", pointer_declaration(w, &w->arrays[0], held));
    line(w, "a = b;");
    line(w, "b = %s;", held);
}

#define SHRINK_M "m -= m / 3;"
#define SHRINK_N "n = LARGER(n - 2, 0);"

/* What stands between nests. Sizes may shrink only if the extents have names of their own. */
static void write_step(Writer *w, bool in_loop)
{
    int choice = roll(w->dice, 10);
    if (choice >= 5 && can_swap(w)) {
        write_swap(w);
    } else if (choice == 4 && w->margin && !in_loop) {
        line(w, SHRINK_M);
    } else if (choice == 3 && w->margin) {
        line(w, SHRINK_N);
    } else if (choice == 2) {
        write_store(w);
    } else if (choice == 1 && in_loop) {
        line(w, "if (%s)", condition(w, 1));
        line(w, "    break;");
    }
}

static void write_time_loop(Writer *w, bool damaged)
{
    bool counted = !one_in(w->dice, 3);
    if (counted) {
        open_loop(w, SIZE_K, 0, true);
    } else {
        const char *rounds = fresh_name(w, "rounds");
        declare_ahead(w, "int", rounds, "0");
        line(w, "while (%s++ < k) {", rounds);
        w->indent++;
        w->trips *= LARGEST_K;
    }
    write_nests(w, 1 + roll(w->dice, 2), damaged);
    enter_part(w->dice);
    write_step(w, true);
    leave_part(w->dice);
    if (counted) {
        close_loop(w);
    } else {
        w->trips /= LARGEST_K;
        w->indent--;
        line(w, "}");
    }
}

static void write_phase(Writer *w, bool damaged)
{
    int choice = roll(w->dice, 10);
    if (choice >= 7) {
        write_time_loop(w, damaged);
    } else if (choice == 6 && !damaged) {
        line(w, "if (%s) {", condition(w, 1));
        w->indent++;
        write_nests(w, 1, false);
        w->indent--;
        line(w, "}");
    } else {
        write_nests(w, 1, damaged);
    }
}

static void write_control(Writer *w, bool damaged)
{
    static const int phase_counts[] = {1, 1, 1, 1, 2, 2, 3};
    int phases = ROLL_FROM(w->dice, phase_counts);
    line(w, "{");
    w->indent++;
    enter_part(w->dice);
    for (int phase = 0; phase < phases; phase++) {
        if (enter_part(w->dice) && phase > 0)
            write_step(w, false);
        leave_part(w->dice);
        if (enter_part(w->dice) || (damaged && phase == 0))
            write_phase(w, damaged && phase == 0);
        leave_part(w->dice);
    }
    leave_part(w->dice);
    w->indent--;
    line(w, "}");
}

/* Written while no array is known, so it uses its parameters alone. */
static void write_helper(Writer *w, GString *source)
{
    const Type *type = type_named("float");
    add_scalar(w, "real", type, false);
    add_scalar(w, "whole", type_named("int16_t"), false);
    const char *test = condition(w, 1), *early = value_for(w, type, 2), *late = value_for(w, type, 2);
    g_string_append_printf(source, "float helper_%u(float real, int16_t whole)\n{\n", w->number);
    g_string_append_printf(source, "    if (%s)\n        return %s;\n", test, early);
    g_string_append_printf(source, "    return %s + real * whole;\n}\n", late);
    w->scalar_count = 0;
    w->has_helper = true;
}

/* Returns the array that is named as scratch, or NULL. */
static const Array *write_prefixes(Writer *w, GString *source)
{
    const Array *last = &w->arrays[w->array_count - 1];
    bool scratch = one_in(w->dice, 10) && w->array_count > 2 && last->form != FORM_HANDLE;
    bool swapped_shape = can_swap(w) && (w->arrays[0].needs_shape || w->arrays[1].needs_shape);
    g_string_append_printf(source, "    AE_KERNEL(kernel_%u)", w->number);
    if (one_in(w->dice, 12))
        g_string_append(source, " AE_SPECIALIZE(k, 3)");
    if (one_in(w->dice, 8))
        g_string_append(source, " AE_ASSUME(k >= 0 && length > k)");
    /* Nothing else says that rows with constant numbers lie apart, so AE_INDEPENDENT would be false for some widths. */
    if (g_regex_match_simple("\\(\\d\\) \\* (width|height)", w->text->str, 0, 0) && strstr(w->text->str, "AE_SPACE")) {
        g_string_append_printf(source, " AE_ASSUME(width >= m + %d && height >= n + %d)", w->margin, w->margin);
        /* What is assumed must stay fixed. */
        g_string_replace(w->text, SHRINK_M, ";", 0);
        g_string_replace(w->text, SHRINK_N, ";", 0);
    }
    if (scratch)
        g_string_append_printf(source, " AE_SCRATCH(%s)", last->name);
    for (int a = 0; a < w->array_count; a++)
        if (one_in(w->dice, 12) || w->arrays[a].needs_shape || (a < 2 && swapped_shape))
            g_string_append(source, shape_annotation(w, &w->arrays[a]));
    g_string_append_c(source, '\n');
    return scratch ? last : NULL;
}

static const Array *write_function(Writer *w, GString *source)
{
    const char *unused = "USE_SIZES, (void)p, (void)q";
    for (int a = 0; a < w->array_count; a++)
        g_string_append(source, file_declaration(w, &w->arrays[a]));
    g_string_append_printf(source, "static void kernel_%u(SIZES, %s p, int16_t q", w->number, w->theme->name);
    for (int a = 0; a < w->array_count; a++)
        if (w->arrays[a].form != FORM_GLOBAL) {
            g_string_append_printf(source, ", %s", parameter_declaration(w, &w->arrays[a]));
            unused = text(w, "%s, (void)%s", unused, w->arrays[a].name);
        }
    g_string_append_printf(source, ")\n{\n    %s;\n%s", unused, w->declarations->str);
    enter_part(w->dice);
    const Array *scratch = write_prefixes(w, source);
    leave_part(w->dice);
    g_string_append_printf(source, "%s%s}\n", w->text->str, w->results->str);
    return scratch;
}

static void write_runner(Writer *w, GString *source, const Array *scratch)
{
    const char *arguments = "";
    g_string_append_printf(source, "static void run_%u(SIZES)\n{\n", w->number);
    for (int a = 0; a < w->array_count; a++) {
        const Array *array = &w->arrays[a];
        const char *input = input_expression(w, array, array != scratch);
        if (array->form == FORM_GLOBAL) {
            g_string_append_printf(source, "    %s;\n", input);
        } else {
            g_string_append_printf(source, "    void *%s = %s;\n", array->name, input);
            arguments = text(w, "%s, %s", arguments, array->name);
        }
    }
    g_string_append_printf(source, "    kernel_%u(PASS_SIZES, (%s)2.5, -3%s);\n}\n", w->number, w->theme->name,
                           arguments);
}

/* Sizes around the widths of vectors, and ones too small for a loop to start. An array's extent is never 0. */
static void write_trials(Writer *w, GString *source)
{
    enum { TRIALS = 6, DATA_STYLES = 3 };
    static const int ns[] = {3, 1, 2, 5, 7, 8, 9, 13, 17, LARGEST_N};
    static const int ms[] = {5, 7, 15, 16, 17, 19, 31, 33, 37, 49, 64, 67, LARGEST_M};
    g_string_append_printf(source, "static void try_%u(void)\n{\n", w->number);
    for (int trial = 0; trial < TRIALS; trial++) {
        if (enter_part(w->dice)) {
            int least = !w->margin, tiny = trial == 0;
            int n = tiny ? least + roll(w->dice, 3) : ROLL_FROM(w->dice, ns);
            int m = tiny ? least + roll(w->dice, 3) : ROLL_FROM(w->dice, ms);
            int k = tiny ? least + roll(w->dice, 2) : 1 + roll(w->dice, LARGEST_K);
            g_string_append_printf(source, "    trial(run_%u, %u, %d, %d, %d, %d, %d);\n", w->number, w->number, n, m,
                                   k, w->margin, trial % DATA_STYLES);
        }
        leave_part(w->dice);
    }
    g_string_append(source, "}\n\n");
}

void write_kernel(GString *source, Dice *dice)
{
    if (dice->recipe->recurrence) {
        write_recurrence(source, dice);
        return;
    }
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 14);
    g_autoptr(GString) statement = g_string_new(NULL), declarations = g_string_new(NULL), results = g_string_new(NULL);
    Writer writer = {dice, dice->recipe->seed, strings, statement, declarations, results, .indent = 1, .trips = 1};
    Writer *w = &writer;

    g_string_append_printf(source, KERNEL_START "%u */\n", w->number);
    enter_part(dice);
    w->theme = roll_type(w);
    w->margin = one_in(dice, 3) ? 0 : MARGIN;
    leave_part(dice);
    if (enter_part(dice) && one_in(dice, 3))
        write_helper(w, source);
    leave_part(dice);

    add_scalar(w, "q", type_named("int16_t"), false);
    add_scalar(w, "p", w->theme, false);
    choose_arrays(w);
    write_control(w, dice->recipe->damaged);
    write_runner(w, source, write_function(w, source));
    write_trials(w, source);
}

GString *write_program(const Recipe *recipes, int count)
{
    GString *source = g_string_new("#include <aecute.h>\n\n#include \"driver.h\"\n\n");
    for (int i = 0; i < count; i++) {
        Dice dice = dice_for(&recipes[i]);
        write_kernel(source, &dice);
    }
    g_string_append(source, "int main(int argc, char **argv)\n{\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(source, "    if (chosen(argc, argv, %d))\n        try_%u();\n", i, recipes[i].seed);
    g_string_append(source, "}\n");
    return source;
}
