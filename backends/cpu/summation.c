/* Takes apart the iteration of a tile that runs one long sum, and builds the pieces that put it together again. */
#include "backends/cpu/summation.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "backends/common/locals.h"
#include "backends/common/vector_tidy.h"
#include "backends/cpu/workspace.h"

/* A shorter sum is best done at once; so is one up to twice as long, if the generator knows its length. */
enum { FEWEST_TURNS = 12, FEWEST_LANES = 4 };

/* Writes out the values of variables where they are used: all that are stable, or only those of index arithmetic. */
static void write_out(Ir *ir, Stmt *block, const Stmt *tile, bool all)
{
    Effects *effects = effects_of(ir, block, tile);
    FOR_EACH (Stmt, stmt, block->statements) {
        Expr *value = stmt->kind == STMT_DECLARE ? stmt->value : NULL;
        if (value && g_hash_table_contains(effects->definitions, stmt->variable) && expr_is_small(value) &&
            effects_is_stable(effects, value) && (all || (type_is_integral(value->type) && !expr_may_trap(value)))) {
            g_ptr_array_remove(block->statements, stmt);
            stmt_replace(block, stmt->variable, value);
        }
    }
}

static Stmt *only_loop(const Stmt *body)
{
    Stmt *loop = NULL;
    FOR_EACH (Stmt, stmt, body->statements) {
        if (stmt_has_loop(stmt) && (loop || !stmt->canonical || stmt->stop || stmt_has_loop(stmt->body)))
            return NULL;
        loop = stmt_has_loop(stmt) ? stmt : loop;
    }
    return loop;
}

/* Opens the branch in which promote_elements has put the loop, for when it has turns. */
static void assume_turns(Ir *ir, Stmt *body)
{
    GPtrArray *statements = ir_list(ir);
    FOR_EACH (Stmt, stmt, body->statements)
        if (stmt->kind == STMT_IF && stmt_has_loop(stmt))
            g_ptr_array_extend(statements, stmt->body->statements, NULL, NULL);
        else
            g_ptr_array_add(statements, stmt);
    body->statements = statements;
}

static bool is_long_and_fixed(Ir *ir, const Stmt *sum, const Stmt *tile)
{
    GHashTable *changed = stmt_changed(ir, tile);
    const Expr *turns = expr_collected(loop_trips(sum));
    return !expr_uses_any(sum->value, changed) && !expr_uses_any(sum->limit, changed) && !expr_may_trap(sum->value) &&
           !expr_may_trap(sum->limit) && (turns->kind != EXPR_INTEGER || turns->integer >= (int64_t)2 * FEWEST_TURNS);
}

static bool divide(Summation *summation, Stmt *body)
{
    Ir *ir = summation->ir;
    Stmt *part = summation->before, *later = stmt_block(ir);
    summation->sum = only_loop(body);
    FOR_EACH (Stmt, stmt, body->statements) {
        part = stmt == summation->sum ? summation->after : part;
        if (part == summation->after)
            stmt_append(later, stmt);
        if (stmt != summation->sum)
            stmt_append(part, stmt);
    }
    summation->kept = numbers_handed_on(ir, summation->before, later);
    return summation->kept && summation->sum && stmt_assigned_variables(ir, summation->sum)->len;
}

Summation *summation_of(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit)
{
    if (!stage->rank || stage->reductions->partials->len || stage->recurrence)
        return NULL;
    Summation *summation =
        IR_NEW(ir, Summation, ir, stage, unit, stmt_copy(ir, version->tile), .before = stmt_block(ir),
               .after = stmt_block(ir), .planes = ir_list(ir), .declarations = stmt_block(ir));
    Stmt *body = summation->code;
    for (int axis = 0; axis < stage->rank; body = summation->band[axis++]->body)
        if (!(summation->band[axis] = body->statements->pdata[0])->parallel || stage->axes[axis].carries)
            return NULL;
    FOR_EACH_STMT (stmt, body)
        if (declares_array(stmt))
            return NULL;
    body = stmt_duplicate(ir, body);
    write_out(ir, body, summation->code, false);
    Stmt *sum = only_loop(body);
    if (!sum || !is_long_and_fixed(ir, sum, summation->code))
        return NULL;
    promote_elements(ir, body);
    assume_turns(ir, body);
    if (!divide(summation, body))
        return NULL;
    write_out(ir, summation->sum->body, summation->code, true);
    tidy_subscripts(summation->sum);
    return summation;
}

const Array *add_array(Summation *summation, const char *name, const Type *element, Expr *count)
{
    Ir *ir = summation->ir;
    Variable *object = variable_new(type_pointer(ir), name);
    object->storage = STORAGE_OBJECT;
    object->element = element;
    stmt_append(summation->declarations, stmt_declare(object, expr_multiply(count, expr_index(ir, element->bytes))));
    return buffer_as_array(object);
}

void add_planes(Summation *summation, Expr *count)
{
    FOR_EACH (Variable, variable, summation->kept)
        g_ptr_array_add(
            summation->planes,
            (void *)add_array(summation, ir_format(summation->ir, "%s_plane", variable->name), variable->type, count));
}

/* Loads what `code` mentions, unless it declares that itself; and saves what it gives values to. */
static Stmt *between_planes(const Summation *summation, Expr *index, Stmt *code, bool saves)
{
    Ir *ir = summation->ir;
    Stmt *block = stmt_block(ir), *saving = stmt_block(ir);
    const GPtrArray *needed = stmt_free_variables(ir, code);
    GHashTable *changed = stmt_changed(ir, code);
    for (guint i = 0; i < summation->kept->len; i++) {
        Variable *variable = summation->kept->pdata[i];
        if (list_has(needed, variable))
            stmt_append(block, stmt_declare(variable, array_at(summation->planes->pdata[i], index)));
        if (saves && g_hash_table_contains(changed, variable))
            stmt_append(saving, stmt_assign(array_at(summation->planes->pdata[i], index), expr_variable(variable)));
    }
    stmt_extend(block, stmt_as_block(ir, code));
    stmt_extend(block, saving);
    return stmt_copy(ir, block);
}

Stmt *run_before(const Summation *summation, Expr *index)
{
    return between_planes(summation, index, summation->before, true);
}

Stmt *run_turns(const Summation *summation, Expr *index, Span turns, Stmt *body)
{
    return between_planes(summation, index, loop_over(summation->sum, turns, body), true);
}

Stmt *run_after(const Summation *summation, Expr *index)
{
    return between_planes(summation, index, summation->after, false);
}

Stmt *loop_over(const Stmt *like, Span span, Stmt *body)
{
    Stmt *loop = stmt_for(like->variable, span.first, span.end, body);
    loop->at = like->at;
    loop->parallel = like->parallel;
    return loop;
}

Stmt *in_pieces(Stmt *into, const char *name, Span span, Expr *length, Span *piece)
{
    Ir *ir = span.first->type->ir;
    Stmt *loop = stmt_append(
        into, stmt_for(variable_new(type_index(ir), ir_format(ir, "%s_first", name)), span.first, span.end, NULL));
    loop->step = length;
    loop->canonical = false;
    piece->first = expr_variable(loop->variable);
    piece->end = stmt_let(loop->body, ir_format(ir, "%s_end", name),
                          expr_binary(OP_MIN, expr_add(piece->first, length), span.end));
    return loop->body;
}

int append_vectorized(const Summation *summation, Stmt *nest, Stmt *into)
{
    Ir *ir = summation->ir;
    Stage unbanded = *summation->stage;
    unbanded.rank = 0;
    Version version = {expr_bool(ir, true), NULL, stmt_as_block(ir, nest)};
    VectorTile tile = vectorize_version(ir, &unbanded, &version, summation->unit, expr_bool(ir, false));
    stmt_append(into, tile.code);
    return tile.lanes;
}

Stmt *finish_summation(Summation *summation, int axis, Stmt *code)
{
    Ir *ir = summation->ir;
    const Axis *inner = &summation->stage->axes[summation->stage->rank - 1];
    Expr *width = expr_subtract(expr_variable(inner->tile_end), expr_variable(inner->tile_first));
    Stmt *as_written =
        stmt_if(expr_binary(OP_LESS, width, expr_index(ir, FEWEST_LANES)), stmt_copy(ir, summation->band[axis]), NULL);
    FOR_EACH_STMT (stmt, as_written)
        stmt->reason = NULL;
    append_vectorized(summation, summation->band[axis], as_written->otherwise);
    Expr *is_long = expr_binary(OP_GREATER_EQUAL, loop_trips(summation->sum), expr_index(ir, FEWEST_TURNS));
    *summation->band[axis] = expr_is_integer(is_long, true) ? *code : *stmt_if(is_long, code, as_written);
    stmt_extend(summation->declarations, summation->code);
    move_to_workspace(ir, summation->declarations, WORKSPACE_PACKED);
    return summation->declarations;
}

VectorTile vectorize_with_sums(Ir *ir, const Stage *stage, const Version *version, const VectorUnit *unit,
                               Expr *streaming)
{
    VectorTile tile = {.notes = ir_list(ir)};
    Summation *summation = summation_of(ir, stage, version, unit);
    if (summation && vectorize_product(summation, &tile))
        return tile;
    summation = summation ? summation_of(ir, stage, version, unit) : NULL;
    if (summation && vectorize_column_sums(summation, &tile))
        return tile;
    return vectorize_version(ir, stage, version, unit, streaming);
}
