/* Recognises the loops that count. Where the user's variable cannot be the counter, because it is a pointer or is
 * tested with an offset that may wrap, the loop gets a counter of its own and computes the user's from it. */
#include "frontend/kernel_text.h"
#include "frontend/loops.h"

/* How far before a loop the first value of its counter is looked for. */
enum { MAX_LOOK_BACK = 8 };

typedef struct {
    Variable *variable; /* the user's */
    guint test, update; /* the indices of the test that bounds it and of the statement that steps it */
    Op compare;
    Expr *limit, *step;
    Expr *offset;      /* if the loop's own counter is the variable plus this; it has that counter's type */
    Subscript element; /* if the variable is a pointer */
    Expr *entry_limit; /* the limit when the loop starts, in other terms if they are at hand */
} Count;

static bool is_counter_type(const Type *type)
{
    return type->kind == TYPE_INTEGER && type->bytes <= 8;
}

static bool is_widened(const Expr *expr, const Variable *variable)
{
    if (expr->kind == EXPR_CONVERT && is_counter_type(expr->type) && expr->type->bytes >= variable->type->bytes)
        expr = expr->operands[0];
    return expr_is_variable(expr, variable);
}

Expr *added_to(const Variable *variable, Expr *sum)
{
    if (sum->kind == EXPR_CONVERT && sum->type == variable->type)
        sum = sum->operands[0];
    bool subtracts = expr_is_binary(sum, OP_SUBTRACT);
    if (!is_counter_type(variable->type) || !is_counter_type(sum->type) || !(subtracts || expr_is_binary(sum, OP_ADD)))
        return NULL;
    for (int side = 0; side < (subtracts ? 1 : 2); side++) {
        Expr *other = sum->operands[!side];
        if (is_widened(sum->operands[side], variable) && !expr_uses(other, variable))
            return subtracts ? expr_unary(OP_NEGATE, expr_as_index(other)) : expr_as_index(other);
    }
    return NULL;
}

static Expr *pointer_step(Count *count, Expr *value)
{
    Place place = value->kind == EXPR_ADDRESS ? place_of(value) : (Place){0};
    if (place.rank != 1 || place.offset || !expr_is_variable(place.base, count->variable))
        return NULL;
    count->element = place.subscripts[0];
    return expr_uses(count->element.index, count->variable) ? NULL : count->element.index;
}

/* The step must be the one assignment of the variable, and mean the same if it is made last. */
static bool match_update(const LoopParts *parts, Count *count)
{
    const Stmt *update = block_at(parts->body, count->update);
    Variable *variable = count->variable = update->kind == STMT_ASSIGN ? stmt_defined(update) : NULL;
    if (!variable)
        return false;
    count->step =
        variable->type->kind == TYPE_POINTER ? pointer_step(count, update->value) : added_to(variable, update->value);
    if (!count->step || expr_is_integer(count->step, 0))
        return false;
    for (guint i = 0; i < parts->body->statements->len; i++) {
        const Stmt *stmt = block_at(parts->body, i);
        if (i < count->update &&
            (stmt_assigns(stmt, variable) || (stmt->kind == STMT_DECLARE && expr_uses(count->step, stmt->variable))))
            return false;
        if (i > count->update &&
            (stmt_mentions(stmt, variable) || stmt_has_jumps_or_labels(stmt) || stmt_affects(stmt, count->step)))
            return false;
    }
    FOR_EACH (Test, test, parts->tests)
        if (stmt_assigns(test->prelude, variable))
            return false;
    return true;
}

static bool is_invariant(const LoopParts *parts, const Expr *expr)
{
    FOR_EACH (Test, test, parts->tests)
        if (stmt_affects(test->prelude, expr))
            return false;
    return !stmt_affects(parts->body, expr);
}

/* `side` is the variable plus an offset. Signed sums do not wrap, so the offset can go to the other side. */
static bool match_offset(const LoopParts *parts, Count *count, Expr *side)
{
    const Variable *variable = count->variable;
    const Type *index = type_index(side->type->ir);
    bool is_widened_sum = side->kind == EXPR_CONVERT && side->type != variable->type &&
                          side->type->bytes >= side->operands[0]->type->bytes;
    Expr *sum = is_widened_sum ? side->operands[0] : side, *offset = added_to(variable, sum);
    if (!offset)
        return false;
    if (sum->kind == EXPR_BINARY && sum->type->is_signed && type_contains(sum->type, variable->type) &&
        type_contains(side->type, sum->type) && type_contains(index, side->type)) {
        count->limit = expr_subtract(expr_as_index(count->limit), offset);
        return true;
    }
    bool never_wraps = variable->type->is_signed && variable->type->bytes >= (int)sizeof(int);
    count->offset = expr_convert(sum->type, offset);
    return (sum->type->bytes == variable->type->bytes || never_wraps) && is_invariant(parts, offset);
}

static bool match_test(const LoopParts *parts, Count *count, Expr *holds)
{
    const Variable *variable = count->variable;
    if (holds->kind != EXPR_BINARY || !op_is_comparison(holds->op) || holds->op == OP_EQUAL)
        return false;
    bool is_mirrored = !expr_uses(holds->operands[0], variable);
    Expr *side = holds->operands[is_mirrored];
    count->limit = holds->operands[!is_mirrored];
    count->compare = is_mirrored ? op_mirrored(holds->op) : holds->op;
    count->offset = NULL;
    if (expr_uses(count->limit, variable) || (count->test > 0 && expr_may_trap(holds)))
        return false;
    if (variable->type->kind == TYPE_POINTER)
        return expr_is_variable(side, variable) && is_invariant(parts, count->element.pitch);
    return is_counter_type(side->type) && (is_widened(side, variable) || match_offset(parts, count, side));
}

static bool find_count(const LoopParts *parts, Count *count)
{
    for (count->test = 0; count->test < parts->tests->len; count->test++) {
        const Test *test = parts->tests->pdata[count->test];
        if (!stmt_is_empty(test->prelude))
            return false;
        for (count->update = parts->body->statements->len; count->update-- > 0;) {
            const Variable *changed = stmt_defined(block_at(parts->body, count->update));
            if (changed && expr_uses(test->holds, changed) && match_update(parts, count) &&
                match_test(parts, count, test->holds))
                return true;
        }
    }
    return false;
}

/* The index in the current block of the statement whose value the variable still has at its end, or -1. */
static int find_definition(const Lowering *l, const Variable *variable)
{
    int end = (int)block_mark(l);
    for (int i = end - 1; i >= MAX(end - MAX_LOOK_BACK, 0); i--) {
        const Stmt *stmt = block_at(l->block, i);
        if (stmt->kind != STMT_DECLARE && stmt->kind != STMT_ASSIGN)
            return -1;
        if (stmt_defined(stmt) != variable)
            continue;
        for (int later = i + 1; stmt->value && later < end; later++)
            if (stmt_affects(block_at(l->block, later), stmt->value))
                return -1;
        return stmt->value && variable->storage == STORAGE_VALUE ? i : -1;
    }
    return -1;
}

/* The value of a variable at the end of the current block, in other terms if they are at hand. */
static Expr *current_value(const Lowering *l, Variable *variable)
{
    int index = find_definition(l, variable);
    Expr *value = index < 0 ? NULL : block_at(l->block, index)->value;
    return value && !expr_uses(value, variable) ? value : expr_variable(variable);
}

/* Takes the variable's initialiser out of the block, if the loop can do that itself, and returns it. */
static Stmt *take_initializer(Lowering *l, const LoopParts *parts, const Variable *variable)
{
    int index = find_definition(l, variable);
    if (index < (int)parts->initializers)
        return NULL;
    for (guint later = index + 1; later < block_mark(l); later++)
        if (stmt_mentions(block_at(l->block, later), variable))
            return NULL;
    return g_ptr_array_steal_index(l->block->statements, index);
}

static bool has_far_jump(const Lowering *l, const Node *loop)
{
    FOR_EACH_NODE (node, l->unit, loop)
        if (node->kind == CXCursor_GotoStmt || node->kind == CXCursor_ReturnStmt)
            return true;
    return false;
}

/* Gives the loop a counter of its own. Returns the user's variable in terms of it, and sets `*inverse`. */
static Expr *change_counter(Lowering *l, const LoopParts *parts, const Count *count, Stmt *loop, Expr **inverse)
{
    Variable *variable = count->variable;
    Expr *user = expr_variable(variable);
    if (count->offset) {
        const Type *type = count->offset->type;
        Expr *offset = promoted(count->offset);
        loop->variable = variable_new(type, variable->name);
        *inverse = expr_convert(type, expr_add(expr_convert(offset->type, user), offset));
        loop->value = expr_replace(*inverse, variable, loop->value);
        return expr_convert(variable->type, expr_subtract(promoted(expr_variable(loop->variable)), offset));
    }
    Expr *first = loop->value, *last = loop->limit;
    if (expr_uses(first, variable) || !is_invariant(parts, first))
        first = emit_let(l, variable->name, first);
    Expr *known = expr_replace(count->entry_limit, variable, first);
    if (is_invariant(parts, last) && is_invariant(parts, known))
        last = known;
    loop->variable = variable_new(type_index(l->ir), ir_format(l->ir, "%s_index", variable->name));
    loop->value = expr_index(l->ir, 0);
    loop->limit = pointer_distance(last, first, count->element);
    *inverse = pointer_distance(user, first, count->element);
    return pointer_plus(first, count->element, expr_variable(loop->variable));
}

static void emit_with_own_counter(Lowering *l, const LoopParts *parts, const Count *count, Stmt *loop)
{
    bool outlives_loop = !loop->declares;
    Expr *inverse, *value = change_counter(l, parts, count, loop, &inverse), *user = expr_variable(count->variable);
    Variable *inner = variable_clone(count->variable);
    stmt_replace(loop->body, count->variable, expr_variable(inner));
    if (outlives_loop && has_far_jump(l, parts->node))
        block_insert(loop->body, 0, stmt_assign(user, value));
    block_insert(loop->body, 0, stmt_declare(inner, value));
    block_at(loop->body, 0)->at = l->at;
    g_hash_table_insert(
        l->derived, inner,
        IR_NEW(l->ir, DerivedCounter, loop->variable, expr_replace(inverse, count->variable, expr_variable(inner))));
    if (outlives_loop)
        emit(l, stmt_declare(loop->variable, NULL));
    emit(l, loop);
    place_label(l, parts->end);
    if (outlives_loop)
        emit(l, stmt_assign(user, value));
}

bool emit_counting_loop(Lowering *l, LoopParts *parts)
{
    Count count = {0};
    if (!find_count(parts, &count))
        return false;
    g_ptr_array_remove_index(parts->body->statements, count.update);
    g_ptr_array_remove_index(parts->tests, count.test);
    move_tests_to_body(l, parts);

    count.entry_limit = count.limit->kind == EXPR_VARIABLE ? current_value(l, count.limit->variable) : count.limit;
    const Stmt *initializer = take_initializer(l, parts, count.variable);
    Stmt *loop = IR_NEW(l->ir, Stmt, .kind = STMT_FOR, .variable = count.variable, .compare = count.compare,
                        .value = initializer ? initializer->value : current_value(l, count.variable),
                        .limit = count.limit, .step = count.step, .body = parts->body,
                        .declares = initializer && initializer->kind == STMT_DECLARE, .origin = ir_next_id(l->ir));
    loop->text = loop_text(l->unit, parts->node, !l->frame->call, l->captured);
    const Type *compared = loop->limit->type;
    if (loop->compare == OP_NOT_EQUAL && is_counter_type(compared) && !compared->is_signed &&
        expr_is_integer(loop->limit, 0))
        loop->compare = OP_GREATER;
    if (count.offset || count.variable->type->kind == TYPE_POINTER) {
        emit_with_own_counter(l, parts, &count, loop);
    } else {
        emit(l, loop);
        place_label(l, parts->end);
    }
    return true;
}
