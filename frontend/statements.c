/* Lowers statements. Braces leave no trace, since variables are told apart by identity. */
#include "frontend/lowering.h"

#include <string.h>

Stmt *lower_as_block(Lowering *l, const Node *node)
{
    Stmt *outer = open_block(l);
    if (node)
        lower_statement(l, node);
    return close_block(l, outer);
}

void place_label(Lowering *l, Label *label)
{
    if (label->jumps)
        emit(l, stmt_label(l->ir, label));
}

static const Node *switch_of(const Node *label)
{
    while (label->kind != CXCursor_SwitchStmt)
        label = label->parent;
    return label;
}

bool is_entered_sideways(const Lowering *l, const Node *statement)
{
    if (!statement->function->has_jumps)
        return false;
    FOR_EACH_NODE (node, l->unit, statement) {
        bool is_case = node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt;
        if (is_case && !node_contains(statement, switch_of(node)))
            return true;
        if (node->kind == CXCursor_LabelStmt)
            FOR_EACH (Node, mention, node->symbol->mentions)
                if (!node_contains(statement, mention))
                    return true;
    }
    return false;
}

/* An arm that cannot run is left out, as in `if (DEBUG) printf(...)`, unless a label could lead into it. */
static void lower_if(Lowering *l, const Node *node)
{
    Expr *condition = lower_condition(l, node->children[0]);
    const Node *then = node->children[1], *otherwise = node->count > 2 ? node->children[2] : NULL;
    const Node *unused = expr_is_integer(condition, true) ? otherwise : then;
    if (condition->kind == EXPR_INTEGER && !(unused && is_entered_sideways(l, unused))) {
        stmt_extend(l->block, lower_as_block(l, condition->integer ? then : otherwise));
        return;
    }
    Stmt *first = lower_as_block(l, then);
    emit(l, stmt_if(condition, first, lower_as_block(l, otherwise)));
}

static Label *user_label(Lowering *l, Symbol *symbol)
{
    Label *label = g_hash_table_lookup(l->frame->labels, symbol);
    if (!label) {
        label = label_new(l->ir);
        label->is_free = true;
        g_hash_table_insert(l->frame->labels, symbol, label);
    }
    return label;
}

static void lower_label(Lowering *l, const Node *node)
{
    if (node->symbol->mentions->len && within_limit(l, node, ++l->labels, MAX_LABELS, "labels"))
        emit(l, stmt_label(l->ir, user_label(l, node->symbol)));
    lower_statement(l, node->children[0]);
}

static void jump(Lowering *l, const Node *node, const char *keyword, Label *label)
{
    if (label)
        emit(l, stmt_jump(l->ir, label));
    else
        refuse(l, node,
               "this %s leaves the kernel, which must run to its end; set a flag, leave the kernel's loops with "
               "break, and test the flag after the kernel",
               keyword);
}

static void lower_goto(Lowering *l, const Node *node)
{
    Symbol *symbol = node->children[0]->symbol;
    bool stays = l->frame->call || node_contains(l->kernel, symbol->declaration);
    jump(l, node, "goto", stays ? user_label(l, symbol) : NULL);
}

static void lower_return(Lowering *l, const Node *node)
{
    const Frame *frame = l->frame;
    const Node *value = node->count && frame->call ? node->children[0] : NULL;
    if (value && frame->call->type->kind == C_VOID)
        lower_effects(l, value);
    else if (value && frame->call->type->kind == C_RECORD)
        initialize(l, frame->result, value);
    else if (value)
        store(l, frame->result, lower_value(l, value));
    jump(l, node, "return", frame->exit);
}

/* A helper's kernel becomes part of the kernel that calls it. */
static void lower_prefixed(Lowering *l, const Node *node)
{
    if (strcmp(node_marker(node), "kernel") != 0)
        refuse(l, node, MISPLACED_PREFIX, node_marker_name(node));
    else if (!l->frame->call)
        refuse(l, node,
               "this AE_KERNEL is inside another kernel, all of which already runs on the target; remove one "
               "of the two");
    lower_statement(l, skip_prefixes(node));
}

static void dispatch(Lowering *l, const Node *node)
{
    switch (node->kind) {
    case CXCursor_CompoundStmt:
    case CXCursor_UnexposedStmt: /* an attribute, or a pragma on a loop */
    case CXCursor_NullStmt:
        for (int i = 0; i < node->count; i++)
            lower_statement(l, node->children[i]);
        break;
    case CXCursor_DeclStmt:
        for (int i = 0; i < node->count; i++)
            lower_declaration(l, node->children[i]);
        break;
    case CXCursor_IfStmt:
        lower_if(l, node);
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        lower_loop(l, node);
        break;
    case CXCursor_SwitchStmt:
        (node_marker(node) ? lower_prefixed : lower_switch)(l, node);
        break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        lower_case(l, node);
        break;
    case CXCursor_LabelStmt:
        lower_label(l, node);
        break;
    case CXCursor_GotoStmt:
        lower_goto(l, node);
        break;
    case CXCursor_BreakStmt:
        jump(l, node, "break", l->frame->loop_end);
        break;
    case CXCursor_ContinueStmt:
        jump(l, node, "continue", l->frame->turn_end);
        break;
    case CXCursor_ReturnStmt:
        lower_return(l, node);
        break;
    case CXCursor_GCCAsmStmt:
        refuse(l, node, "a kernel cannot use inline assembly, since it may run on another processor; write it in C");
        break;
    case CXCursor_IndirectGotoStmt:
        refuse(l, node, "a kernel cannot use a computed goto; use a switch");
        break;
    default:
        if (node_marker(node))
            lower_annotation(l, node);
        else if (node_is_expression(node))
            lower_effects(l, node);
        else
            refuse(l, node, "a kernel cannot use this extension of C; write the statement in standard C");
    }
}

void lower_statement(Lowering *l, const Node *node)
{
    if (l->abandoned)
        return;
    Position outer = l->at;
    l->at = node_position(node);
    dispatch(l, node);
    l->at = outer;
}
