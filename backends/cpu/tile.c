/* The functions that run one tile of a stage on the host's processor, one for each instruction set. */
#include "backends/cpu/tile.h"

#include "aecute/ir/walk.h"
#include "backends/common/batch.h"
#include "backends/common/staircase.h"
#include "backends/common/vector_parts.h"
#include "backends/common/vector_print.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/wavefront.h"
#include "backends/cpu/branchless.h"
#include "backends/cpu/crossing.h"
#include "backends/cpu/early_loads.h"
#include "backends/cpu/early_sums.h"
#include "backends/cpu/fused_code.h"
#include "backends/cpu/plain_loops.h"
#include "backends/cpu/short_loops.h"
#include "backends/cpu/summation.h"
#include "backends/cpu/workspace.h"

enum { LEVELS = 3, RECURRENCE_BUFFER_BYTES = 80 << 10 };

/* In the order of AeCpuLevel. */
static const struct {
    const char *suffix; /* of the function's name; in capitals, of macros */
    VectorUnit unit;
} levels[LEVELS] = {
    {"baseline", {"16-byte vectors", ISA_PORTABLE, .bytes = 16, .registers = 16, .max_copies = 4, .max_nodes = 100}},
    {"avx2", {"AVX2", ISA_AVX2, .bytes = 32, .registers = 16, .max_copies = 8, .max_nodes = 160}},
    {"avx512", {"AVX-512", ISA_AVX512, .bytes = 64, .registers = 32, .max_copies = 16, .max_nodes = 256}},
};

/* A stage's code for one level. */
typedef struct {
    int level;
    Variable *streaming;
    GPtrArray *tiles; /* VectorTile, one for each version */
    int lanes;
    int multiples[MAX_AXES], largest[MAX_AXES];
    int crossing; /* axis, or -1 */
} Code;

bool free_loops(Ir *ir, const Stage *stage, Stmt *tile)
{
    if (stage->parts || stage->recurrence)
        return false;
    bool has_sums = !stage->rank && start_sums_early(stage, tile);
    return load_early(ir, tile) || has_sums;
}

/* With no pass over the data. */
static bool has_quick_setup(const Stage *stage)
{
    FOR_EACH_EXPR (expr, stage->setup)
        if (expr->kind == EXPR_CALL)
            return false;
    return !stmt_has_loop(stage->setup);
}

static VectorTile vectorize_tile(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit,
                                 Expr *streaming)
{
    Version own = {version->when, version->name, stmt_duplicate(ir, version->tile)};
    if (only_clears(stage, own.tile)) {
        VectorTile as_written = {.code = own.tile, .lanes = 1, .notes = ir_list(ir)};
        g_ptr_array_add(as_written.notes, ir_format(ir, "Clearing is left to the compiler's memset."));
        return as_written;
    }
    free_loops(ir, stage, own.tile);
    if (stage->parts)
        move_to_workspace(ir, own.tile, WORKSPACE_FUSED);
    VectorTile tile = stage->recurrence ? vectorize_recurrence(ir, stage, unit, RECURRENCE_BUFFER_BYTES)
                                        : vectorize_parts(vectorize_with_sums, ir, stage, &own, unit, streaming);
    if (stage->parts) {
        fit_fused_code(ir, stage, tile.code);
        shift_loads(ir, unit, 0, tile.code);
    }
    move_spread_arrays(ir, tile.code);
    vectorize_batch(ir, stage, &own, unit, batch_workspace, &tile);
    stagger_rows(ir, stage, &own, unit, batch_workspace, &tile);
    skip_vectors_if_narrow(ir, stage, version->tile, &tile);
    if (tile.lanes == 1) {
        choose_offsets(tile.code);
        tile.beats_source = load_members_first(ir, tile.code) && has_quick_setup(stage);
    }
    return tile;
}

static Code vectorize_stage(Ir *ir, const Stage *stage, int level)
{
    Code code = {level, variable_new(type_bool(ir), "streaming"), ir_list(ir), 1, {0}, {0}, -1};
    FOR_EACH (Version, version, stage->versions) {
        VectorTile tile = vectorize_tile(ir, stage, version, &levels[level].unit, expr_variable(code.streaming));
        g_ptr_array_add(code.tiles, ir_copy(ir, &tile, sizeof tile));
        code.lanes = MAX(code.lanes, tile.lanes);
        for (int axis = 0; axis < stage->rank; axis++) {
            code.multiples[axis] = MAX(code.multiples[axis], tile.multiples[axis]);
            code.largest[axis] = MAX(code.largest[axis], tile.largest[axis]);
        }
    }
    if (stage->parts)
        fit_fused_tile(ir, stage, code.largest);
    else
        code.crossing = crossing_axis(stage, ((VectorTile *)code.tiles->pdata[0])->code, code.multiples);
    return code;
}

static void print_versions(Printer *printer, const Stage *stage, const Code *code)
{
    guint count = stage->versions->len;
    for (guint i = 0; i < count; i++) {
        const Version *version = stage->versions->pdata[i];
        const VectorTile *tile = code->tiles->pdata[i];
        if (count > 1 && i == 0)
            print_open(printer, "if (%s)", c_expr(printer, version->when));
        else if (version->name)
            print_reopen(printer, "else if (%s)", c_expr(printer, version->when));
        else if (count > 1)
            print_reopen(printer, "else");
        FOR_EACH (char, note, tile->notes)
            print_comment(printer, "%s", note);
        print_vector_code(printer, &levels[code->level].unit, tile->code);
    }
    if (count > 1)
        print_close(printer);
}

static bool streams(const Code *code)
{
    FOR_EACH (VectorTile, tile, code->tiles)
        if (stmt_reads(tile->code, code->streaming))
            return true;
    return false;
}

static const char *macro_name(Ir *ir, const char *prefix, int level)
{
    g_autofree char *suffix = g_ascii_strup(levels[level].suffix, -1);
    return ir_format(ir, "%s_%s", prefix, suffix);
}

static const char *function_name(const StageSite *site, int level)
{
    return ir_format(site->ir, "%s_%s", site->prefix, levels[level].suffix);
}

static bool has_blocks(const Stage *stage, const Code *code)
{
    for (int axis = 0; axis < stage->rank; axis++)
        if (code->multiples[axis] > 1)
            return true;
    return false;
}

static void print_tile_function(StageSite *site, const TileRecords *records, const Code *code)
{
    Ir *ir = site->ir;
    Printer *printer = site->printer;
    const Stage *stage = site->stage;
    if (code->level)
        print_line(printer, "%s", macro_name(ir, "AE_TARGET", code->level));
    else if (code->lanes == 1 && has_blocks(stage, code))
        print_line(printer, "AE_SCALAR_CHAINS");
    print_open(printer, "static void %s(const void *ae_inputs, const AeTile *ae_tile, void *ae_totals)",
               function_name(site, code->level));
    print_line(printer, "(void)ae_inputs, (void)ae_tile, (void)ae_totals;");
    print_record_unpack(printer, records->inputs, ir_format(ir, "((const %s *)ae_inputs)->", records->inputs->type));
    for (int axis = 0; axis < stage->rank; axis++) {
        print_variable(printer, stage->axes[axis].tile_first, ir_format(ir, "ae_tile->first[%d]", axis));
        print_variable(printer, stage->axes[axis].tile_end, ir_format(ir, "ae_tile->end[%d]", axis));
    }
    if (streams(code))
        print_variable(printer, code->streaming, "ae_tile->streaming");
    print_stmt(printer, stage->reductions->start);
    print_versions(printer, stage, code);
    if (streams(code)) {
        print_line(printer, "if (%s)", c_name(printer, code->streaming));
        print_line(printer, "    ae_fence();");
    }
    const char *totals = ir_format(ir, "((%s *)ae_totals)->", records->totals->type);
    print_record_unpack(printer, records->totals, totals);
    print_stmt(printer, stage->reductions->merge);
    print_record_store(printer, records->totals, totals);
    print_close(printer);
}

/* Scalar code gains nothing from a wider instruction set, and is left to the level below. */
static bool is_worth_printing(const Code *code)
{
    return code->level == 0 || code->lanes > 1;
}

/* A level is compiled if it is wanted, or stands in for one that is. */
static const char *level_condition(Ir *ir, const Code *codes, int level)
{
    const char *condition = macro_name(ir, "AE_WANTS", level);
    for (int above = level + 1; above < LEVELS && !is_worth_printing(&codes[above]); above++)
        condition = ir_format(ir, "%s || %s", condition, macro_name(ir, "AE_WANTS", above));
    return condition;
}

static const char *extents_text(Ir *ir, const int *extents)
{
    return ir_format(ir, "{%d, %d, %d, %d}", extents[0], extents[1], extents[2], extents[3]);
}

static void print_table_entry(StageSite *site, const Code *code)
{
    Ir *ir = site->ir;
    print_line(site->printer, "    [%s] = {%s, %d, {.multiple = %s, .largest = %s}, {%d, %d}},",
               macro_name(ir, "AE_CPU", code->level), function_name(site, code->level), code->lanes,
               extents_text(ir, code->multiples), extents_text(ir, code->largest), code->crossing == 0,
               code->crossing == 1);
}

static bool is_source_order(const Stage *stage, const Code *code)
{
    for (int axis = 0; axis < stage->rank; axis++)
        if (!expr_is_integer(stage->axes[axis].requested, 0))
            return false;
    FOR_EACH (VectorTile, tile, code->tiles)
        if (tile->beats_source)
            return false;
    return code->lanes == 1 && !has_blocks(stage, code) && code->crossing < 0 && !stage->optional &&
           stage->versions->len == 1;
}

const char *print_tile_functions(StageSite *site, const TileRecords *records)
{
    Printer *printer = site->printer;
    Code codes[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        codes[level] = vectorize_stage(site->ir, site->stage, level);
    if (is_source_order(site->stage, &codes[LEVELS - 1]))
        site->pays = "ae_cpu_wants_tiles(&ae_launch)";
    else if (site->stage->recurrence &&
             (site->surely_pays = repays_lanes(site->ir, site->stage, &levels[LEVELS - 1].unit)))
        site->pays = "ae_cpu_needs_tiles(&ae_launch)";
    for (int level = LEVELS - 1; level >= 0; level--)
        if (is_worth_printing(&codes[level])) {
            print_blank(printer);
            print_line(printer, "#if %s", level_condition(site->ir, codes, level));
            print_tile_function(site, records, &codes[level]);
            print_line(printer, "#endif");
        }

    const char *table = ir_format(site->ir, "%s_code", site->prefix);
    print_blank(printer);
    print_line(printer, "static const AeCpuCode %s[AE_CPU_LEVELS] = {", table);
    for (int level = 0; level < LEVELS; level++)
        if (is_worth_printing(&codes[level])) {
            print_line(printer, "#if %s", level_condition(site->ir, codes, level));
            print_table_entry(site, &codes[level]);
            print_line(printer, "#endif");
        }
    print_line(printer, "};");
    return table;
}

static bool all_versions_say(const Code *code, const char *note)
{
    FOR_EACH (VectorTile, tile, code->tiles)
        if (!g_ptr_array_find_with_equal_func(tile->notes, note, g_str_equal, NULL))
            return false;
    return true;
}

GPtrArray *explain_tile_functions(Ir *ir, const Stage *stage)
{
    Code code = vectorize_stage(ir, stage, LEVELS - 1);
    GPtrArray *sentences = ir_list(ir);
    for (guint i = 0; i < code.tiles->len; i++) {
        const char *name = ((Version *)stage->versions->pdata[i])->name;
        const char *which = name ? ir_format(ir, " and %s", name) : i ? " and other values" : "";
        FOR_EACH (char, note, ((VectorTile *)code.tiles->pdata[i])->notes) {
            char *sentence = ir_format(ir, "With %s%s, %c%s", levels[code.level].unit.name,
                                       all_versions_say(&code, note) ? "" : which, g_ascii_tolower(note[0]), note + 1);
            if (!g_ptr_array_find_with_equal_func(sentences, sentence, g_str_equal, NULL))
                g_ptr_array_add(sentences, sentence);
        }
    }
    return sentences;
}
