/* Walks each extent down and up by powers of two. One run tries a size for every kernel. A winner must then beat the
 * usual tiles again, in turns, since the least of many timings flatters. */
#include "aecute/tools/tile_search.h"

#include "aecute/tools/tool.h"

#include <math.h>

enum { PASSES = 2, RUNS_OF_A_TRY = 3, RUNS_OF_THE_FINAL = 7 };
/* Ratios to the best cost: beyond noise, clearly worse, and worth a line in the source. */
static const double BETTER = 0.985, WORSE = 1.3, WORTH_KEEPING = 0.97;

typedef struct {
    Tuned tuned;
    double fallbacks;
    GHashTable *costs; /* a size's text -> double */
    TileSize trying;
    bool is_trying;
    double cost; /* of the size being tried */
} Candidate;

typedef struct {
    const Trial *trial;
    const char *target;
    GPtrArray *candidates;
    int status, runs;
} Search;

const char *tile_size_text(Ir *ir, TileSize size, const char *separator)
{
    const char *text = "";
    for (int i = 0; i < size.count; i++)
        text = ir_format(ir, "%s%s%" G_GINT64_FORMAT, text, i ? separator : "", size.extents[i]);
    return text;
}

static double total_for(const json_t *kernels, const char *name, const char *field)
{
    double total = 0;
    FOR_EACH_JSON (kernel, kernels)
        total += g_str_equal(text_at(kernel, "name"), name) ? number_at(kernel, field) : 0;
    return total;
}

/* A fallback has no cycles, and must not win for that. */
static double cost_in(const json_t *kernels, const Candidate *candidate)
{
    const Tuned *tuned = &candidate->tuned;
    if (total_for(kernels, tuned->name, "fallbacks") > candidate->fallbacks)
        return INFINITY;
    return total_for(kernels, tuned->name, tuned->is_modelled ? "cycles" : "seconds");
}

/* Lowers each candidate's `cost`. Those that are trying a size get it, and the others their usual tiles. */
static bool run_once(Search *search)
{
    Ir *ir = search->trial->ir;
    const char *setting = "";
    FOR_EACH (Candidate, candidate, search->candidates)
        if (candidate->is_trying)
            setting = ir_format(ir, "%s%s%s:%s", setting, *setting ? "," : "", candidate->tuned.name,
                                tile_size_text(ir, candidate->trying, "x"));
    tool_progress("run %d: %s", ++search->runs, *setting ? setting : "the usual tiles");
    g_autoptr(Run) run = trial_run(search->trial, search->target, "AECUTE_TILE", setting);
    if (!run)
        return false;
    if (run->status != search->status) {
        tool_end_progress();
        fputs(run->errors, stderr);
        return tool_error("with AECUTE_TILE=%s the program ended with %s", setting,
                          process_describe_end(ir, run->status));
    }
    FOR_EACH (Candidate, candidate, search->candidates)
        candidate->cost = fmin(candidate->cost, cost_in(run->kernels, candidate));
    return true;
}

static bool is_in_doubt(const Candidate *candidate)
{
    return !candidate->tuned.is_modelled && candidate->cost < 2 * candidate->tuned.best_cost;
}

static bool measure(Search *search)
{
    FOR_EACH (Candidate, candidate, search->candidates)
        candidate->cost = INFINITY;
    bool again = true;
    for (int runs = 0; again && runs < RUNS_OF_A_TRY; runs++) {
        if (!run_once(search))
            return false;
        again = false;
        FOR_EACH (Candidate, candidate, search->candidates)
            again |= candidate->is_trying && is_in_doubt(candidate);
    }
    return true;
}

/* Ever smaller tiles only get slower, but a larger one may reach a block of vectors and be far faster. */
static bool ends_walk(const Candidate *candidate, double cost, bool upwards)
{
    return !upwards && cost > WORSE * candidate->tuned.best_cost;
}

/* Moves to the next size along an axis that has not been tried, unless the walk ends first. */
static bool step(Ir *ir, Candidate *candidate, int axis, bool upwards)
{
    int64_t *extent = &candidate->trying.extents[axis], whole = candidate->tuned.space.extents[axis];
    while (upwards ? *extent < whole : *extent > 1) {
        int64_t power = 1;
        while (2 * power < *extent + upwards)
            power *= 2;
        *extent = upwards ? MIN(2 * power, whole) : power;
        const double *known = g_hash_table_lookup(candidate->costs, tile_size_text(ir, candidate->trying, "x"));
        if (!known || ends_walk(candidate, *known, upwards))
            return !known;
    }
    return false;
}

static void record_cost(Ir *ir, Candidate *candidate)
{
    g_hash_table_insert(candidate->costs, (char *)tile_size_text(ir, candidate->trying, "x"),
                        IR_NEW(ir, double, candidate->cost));
    if (candidate->cost < BETTER * candidate->tuned.best_cost) {
        candidate->tuned.best = candidate->trying;
        candidate->tuned.best_cost = candidate->cost;
        candidate->tuned.has_gained = true;
    }
}

static bool walk(Search *search, int axis, bool upwards)
{
    Ir *ir = search->trial->ir;
    FOR_EACH (Candidate, candidate, search->candidates) {
        candidate->trying = candidate->tuned.best;
        candidate->is_trying = axis < candidate->trying.count;
    }
    for (;;) {
        bool any = false;
        FOR_EACH (Candidate, candidate, search->candidates)
            any |= candidate->is_trying = candidate->is_trying && step(ir, candidate, axis, upwards);
        if (!any)
            return true;
        if (!measure(search))
            return false;
        FOR_EACH (Candidate, candidate, search->candidates)
            if (candidate->is_trying) {
                record_cost(ir, candidate);
                candidate->is_trying = !ends_walk(candidate, candidate->cost, upwards);
            }
    }
}

/* One run with the usual tiles, or with the best; it lowers that cost. */
static bool run_finalists(Search *search, bool best)
{
    FOR_EACH (Candidate, candidate, search->candidates) {
        candidate->trying = candidate->tuned.best;
        candidate->is_trying = best && candidate->tuned.has_gained;
        candidate->cost = best ? candidate->tuned.best_cost : candidate->tuned.usual_cost;
    }
    if (!run_once(search))
        return false;
    FOR_EACH (Candidate, candidate, search->candidates)
        *(best ? &candidate->tuned.best_cost : &candidate->tuned.usual_cost) = candidate->cost;
    return true;
}

static bool hold_final(Search *search)
{
    bool is_needed = false;
    FOR_EACH (Candidate, candidate, search->candidates)
        if (candidate->tuned.has_gained && !candidate->tuned.is_modelled) {
            candidate->tuned.best_cost = candidate->tuned.usual_cost = INFINITY;
            is_needed = true;
        }
    for (int runs = 0; is_needed && runs < 2 * RUNS_OF_THE_FINAL; runs++)
        if (!run_finalists(search, runs % 2))
            return false;
    FOR_EACH (Candidate, candidate, search->candidates) {
        Tuned *tuned = &candidate->tuned;
        tuned->has_gained &= tuned->best_cost < WORTH_KEEPING * tuned->usual_cost;
        if (!tuned->has_gained) {
            tuned->best = tuned->usual;
            tuned->best_cost = tuned->usual_cost;
        }
    }
    return true;
}

static TileSize size_at(const json_t *kernel, const char *field)
{
    TileSize size = {0};
    FOR_EACH_JSON (extent, json_object_get(kernel, field))
        if (size.count < MAX_EXTENTS)
            size.extents[size.count++] = json_integer_value(extent);
    return size;
}

static void enrol(Search *search, const json_t *kernels, const json_t *kernel)
{
    Ir *ir = search->trial->ir;
    const char *name = ir_format(ir, "%s", text_at(kernel, "name"));
    FOR_EACH (Candidate, other, search->candidates)
        if (g_str_equal(other->tuned.name, name))
            return;
    TileSize usual = size_at(kernel, "tile");
    Candidate *candidate = IR_NEW(
        ir, Candidate, {name, number_at(kernel, "cycles") > 0, size_at(kernel, "space"), usual, usual, 0, 0, false},
        .fallbacks = total_for(kernels, name, "fallbacks"),
        .costs = ir_own_table(ir, g_hash_table_new(g_str_hash, g_str_equal)));
    candidate->tuned.usual_cost = cost_in(kernels, candidate);
    g_ptr_array_add(search->candidates, candidate);
}

/* The first run may have paid for cold caches, or for compiling device code. */
static bool measure_usual(Search *search)
{
    const Candidate *first = search->candidates->pdata[0];
    for (int runs = 0; !first->tuned.is_modelled && runs < RUNS_OF_A_TRY; runs++)
        if (!run_finalists(search, false))
            return false;
    FOR_EACH (Candidate, candidate, search->candidates) {
        candidate->trying = candidate->tuned.usual;
        candidate->cost = candidate->tuned.best_cost = candidate->tuned.usual_cost;
        record_cost(search->trial->ir, candidate);
    }
    return true;
}

GPtrArray *tile_search(const Trial *trial, const char *target)
{
    tool_progress("run 1: the usual tiles");
    g_autoptr(Run) first = trial_first_run(trial, target);
    if (!first)
        return NULL;
    Search search = {trial, target, ir_list(trial->ir), first->status, 1};
    FOR_EACH_JSON (kernel, first->kernels)
        enrol(&search, first->kernels, kernel);
    if (!measure_usual(&search))
        return NULL;
    for (int pass = 0; pass < PASSES; pass++)
        for (int axis = 0; axis < MAX_EXTENTS; axis++)
            if (!walk(&search, axis, false) || !walk(&search, axis, true))
                return NULL;
    /* A Candidate starts with its Tuned. */
    return hold_final(&search) ? search.candidates : NULL;
}
