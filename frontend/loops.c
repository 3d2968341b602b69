/* Lowers the parts of a loop, and puts them together as a STMT_WHILE unless it counts. */
#include "frontend/loops.h"

static void lower_tests(Lowering *l, const Node *condition, GPtrArray *tests)
{
    condition = node_unwrap(condition);
    if (node_is_binary(condition, CXBinaryOperator_LAnd)) {
        lower_tests(l, condition->children[0], tests);
        lower_tests(l, condition->children[1], tests);
        return;
    }
    Stmt *outer = open_block(l);
    Expr *holds = lower_condition(l, condition);
    Stmt *prelude = close_block(l, outer);
    Expr *pure = without_prelude(prelude, holds);
    g_ptr_array_add(tests, IR_NEW(l->ir, Test, pure ? stmt_block(l->ir) : prelude, pure ? pure : holds));
}

static void emit_tests(Lowering *l, const LoopParts *parts)
{
    FOR_EACH (Test, test, parts->tests) {
        stmt_extend(l->block, test->prelude);
        if (!expr_is_integer(test->holds, true))
            emit(l, stmt_if(expr_not(test->holds), stmt_jump(l->ir, parts->end), NULL));
    }
    g_ptr_array_set_size(parts->tests, 0);
}

void move_tests_to_body(Lowering *l, LoopParts *parts)
{
    Stmt *outer = open_block(l);
    emit_tests(l, parts);
    block_insert_all(parts->body, 0, close_block(l, outer));
}

/* while (n--) body   is   n--; while (n + 1) { body; n--; }   which counts. */
static void move_step_out_of_test(Lowering *l, LoopParts *parts)
{
    Test *test = parts->tests->len ? parts->tests->pdata[0] : NULL;
    guint length = test ? test->prelude->statements->len : 0;
    Stmt *step = length == 1 || length == 2 ? block_last(test->prelude) : NULL;
    Variable *counter = step && step->kind == STMT_ASSIGN ? stmt_defined(step) : NULL;
    Expr *amount = counter ? added_to(counter, step->value) : NULL;
    if (!amount || amount->kind != EXPR_INTEGER || stmt_assigns(parts->body, counter))
        return;
    if (length == 2) {
        const Stmt *saved = block_at(test->prelude, 0);
        if (saved->kind != STMT_DECLARE || !saved->value || !expr_is_variable(saved->value, counter))
            return;
        Expr *before = expr_convert(counter->type, expr_plus(promoted(saved->value), -amount->integer));
        test->holds = expr_replace(test->holds, saved->variable, before);
    }
    test->prelude = stmt_block(l->ir);
    stmt_append(parts->body, step);
    Stmt *last = block_last(l->block);
    if (last && stmt_defined(last) == counter && last->kind != STMT_FOR && last->value)
        last->value = expr_replace(step->value, counter, last->value);
    else
        emit(l, stmt_assign(step->target, step->value));
}

static void emit_while(Lowering *l, LoopParts *parts)
{
    Expr *condition = expr_bool(l->ir, true);
    while (parts->tests->len && stmt_is_empty(((Test *)parts->tests->pdata[0])->prelude))
        condition = expr_and(condition, ((Test *)g_ptr_array_steal_index(parts->tests, 0))->holds);
    move_tests_to_body(l, parts);
    emit(l, stmt_while(condition, parts->body));
    place_label(l, parts->end);
}

/* Into the current block. */
static void lower_body(Lowering *l, const LoopParts *parts)
{
    Frame *frame = l->frame;
    Label *outer_end = frame->loop_end, *outer_turn_end = frame->turn_end;
    frame->loop_end = parts->end;
    frame->turn_end = label_new(l->ir);
    lower_statement(l, node_loop_body(parts->node));
    place_label(l, frame->turn_end);
    frame->loop_end = outer_end;
    frame->turn_end = outer_turn_end;
}

/* A step that calls a simple helper stays one assignment. */
static void lower_step(Lowering *l, const Node *step)
{
    Stmt *statements = lower_as_block(l, step), *last = block_last(statements);
    if (last && last->kind == STMT_ASSIGN && stmt_defined(last)) {
        Stmt *prelude = block_take(l->ir, statements, 0, statements->statements->len - 1);
        Expr *value = stmt_assigns(prelude, stmt_defined(last)) ? NULL : without_prelude(prelude, last->value);
        if (value)
            last->value = value;
        else
            stmt_extend(l->block, prelude);
    }
    stmt_extend(l->block, statements);
}

static void lower_do(Lowering *l, LoopParts *parts)
{
    Stmt *outer = open_block(l);
    lower_body(l, parts);
    lower_tests(l, parts->node->children[1], parts->tests);
    emit_tests(l, parts);
    parts->body = close_block(l, outer);
    emit_while(l, parts);
}

static void lower_for(Lowering *l, LoopParts *parts)
{
    const Node *node = parts->node;
    Node *initializer = NULL, *condition = node->children[0], *step = NULL;
    if (node->kind == CXCursor_ForStmt && !node_for_parts(node, &initializer, &condition, &step))
        refuse(l, node, "the parts of this for statement cannot be told apart; write all three, or use while");
    if (initializer)
        lower_statement(l, initializer);
    if (condition)
        lower_tests(l, condition, parts->tests);
    Stmt *outer = open_block(l);
    lower_body(l, parts);
    lower_step(l, step);
    parts->body = close_block(l, outer);
    if (is_entered_sideways(l, node)) {
        emit_while(l, parts);
        return;
    }
    move_step_out_of_test(l, parts);
    if (!emit_counting_loop(l, parts))
        emit_while(l, parts);
}

/* do { ... } while (0), as macros have it. */
static bool runs_once(const Node *loop)
{
    int64_t condition;
    return loop->kind == CXCursor_DoStmt && is_constant(loop->children[1]) &&
           node_integer(loop->children[1], &condition) && !condition;
}

void lower_loop(Lowering *l, const Node *node)
{
    LoopParts parts = {node, block_mark(l), ir_list(l->ir), NULL, label_new(l->ir)};
    if (runs_once(node)) {
        lower_body(l, &parts);
        place_label(l, parts.end);
        return;
    }
    if (within_limit(l, node, ++l->loops, MAX_LOOP_DEPTH, "nested loops"))
        (node->kind == CXCursor_DoStmt ? lower_do : lower_for)(l, &parts);
    l->loops--;
}
