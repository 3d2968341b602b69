/* Lowers a switch to a chain of ifs, with one arm for each run of cases that fall into one another. */
#include "frontend/lowering.h"

typedef struct {
    Label *label;
    const Node *node;
    Stmt *statements; /* from this label to the next */
} Case;

void lower_case(Lowering *l, const Node *node)
{
    if (l->frame->cases) {
        Case *entry = IR_NEW(l->ir, Case, .label = label_new(l->ir), .node = node);
        g_ptr_array_add(l->frame->cases, entry);
        emit(l, stmt_label(l->ir, entry->label));
    } else {
        refuse(l, node, "this label belongs to a switch outside the kernel; a kernel can only be entered at its start");
    }
    lower_statement(l, node_last_child(node));
}

static bool is_default(const Case *entry)
{
    return entry->node->kind == CXCursor_DefaultStmt;
}

static Expr *compare_with(Lowering *l, Op op, Expr *value, const Node *constant)
{
    return expr_binary(op, value, converted(value->type, lower_value(l, constant)));
}

/* Whether the value is one that the cases from `first` up to `end` name. Halving keeps the tree shallow. */
static Expr *is_listed(Lowering *l, Expr *value, const GPtrArray *cases, guint first, guint end)
{
    if (end - first > 1) {
        guint middle = first + (end - first) / 2;
        Expr *left = is_listed(l, value, cases, first, middle);
        return expr_or(left, is_listed(l, value, cases, middle, end));
    }
    if (end == first || is_default(cases->pdata[first]))
        return expr_bool(l->ir, false);
    const Node *node = ((const Case *)cases->pdata[first])->node;
    if (node->count == 2)
        return compare_with(l, OP_EQUAL, value, node->children[0]);
    return expr_and(compare_with(l, OP_GREATER_EQUAL, value, node->children[0]),
                    compare_with(l, OP_LESS_EQUAL, value, node->children[1]));
}

/* Gives each case its statements, and emits the declarations that they share. False, with nothing changed, if a label
 * lies inside another statement or anything but declarations comes before the first. */
static bool split_cases(Lowering *l, Stmt *body, const GPtrArray *cases)
{
    guint *starts = ir_alloc(l->ir, cases->len * sizeof *starts);
    guint found = 0;
    for (guint i = 0; i < body->statements->len && found < cases->len; i++) {
        if (stmt_placed_label(block_at(body, i)) == ((const Case *)cases->pdata[found])->label)
            starts[found++] = i;
        else if (!found && block_at(body, i)->kind != STMT_DECLARE)
            return false;
    }
    if (!found || found < cases->len)
        return false;
    Stmt *later = stmt_block(l->ir);
    while (found-- > 0) {
        Case *entry = cases->pdata[found];
        entry->statements = block_take(l->ir, body, starts[found], body->statements->len);
        g_ptr_array_remove_index(entry->statements->statements, 0);
        hoist_declarations(l->ir, entry->statements, l->block, later);
        stmt_extend(later, entry->statements);
    }
    hoist_declarations(l->ir, body, l->block, NULL);
    return true;
}

/* The run is known to be entered. The statements of a case run unless it is entered further down. */
static Stmt *run_of_cases(Lowering *l, Expr *value, const GPtrArray *cases, guint first, guint end)
{
    Stmt *run = stmt_block(l->ir);
    bool has_default = false;
    for (guint i = first; i < end; i++) {
        const Case *entry = cases->pdata[i];
        has_default |= is_default(entry);
        if (i + 1 == end) {
            stmt_extend(run, entry->statements);
        } else if (!stmt_is_empty(entry->statements)) {
            Expr *is_reached = has_default ? expr_not(is_listed(l, value, cases, i + 1, end))
                                           : is_listed(l, value, cases, first, i + 1);
            stmt_append(run, stmt_if(is_reached, entry->statements, NULL))->at = l->at;
        }
    }
    return run;
}

static void emit_chain(Lowering *l, Expr *value, const GPtrArray *cases)
{
    Stmt *open = l->block, *fallback = NULL;
    bool has_default = false;
    for (guint first = 0, end = 1; end <= cases->len; end++) {
        const Case *entry = cases->pdata[end - 1];
        has_default |= is_default(entry);
        if (end < cases->len && !block_ends_with_jump(entry->statements))
            continue;
        Stmt *run = run_of_cases(l, value, cases, first, end);
        if (has_default && !fallback) {
            fallback = run;
        } else {
            Stmt *branch = stmt_append(open, stmt_if(is_listed(l, value, cases, first, end), run, NULL));
            branch->at = l->at;
            open = branch->otherwise;
        }
        first = end;
    }
    if (fallback)
        stmt_extend(open, fallback);
}

static void emit_jumps(Lowering *l, Expr *value, const GPtrArray *cases, Label *end)
{
    if (!within_limit(l, NULL, l->labels += (int)cases->len, MAX_LABELS, "labels"))
        return;
    for (guint i = 0; i < cases->len; i++) {
        const Case *entry = cases->pdata[i];
        entry->label->is_free = true;
        if (is_default(entry))
            end = entry->label;
        else
            emit(l, stmt_if(is_listed(l, value, cases, i, i + 1), stmt_jump(l->ir, entry->label), NULL));
    }
    emit(l, stmt_jump(l->ir, end));
}

void lower_switch(Lowering *l, const Node *node)
{
    Frame *frame = l->frame;
    Expr *value = lower_value(l, node->children[0]);
    Label *outer_end = frame->loop_end, *end = frame->loop_end = label_new(l->ir);
    GPtrArray *outer_cases = frame->cases, *cases = frame->cases = ir_list(l->ir);
    Stmt *body = lower_as_block(l, node->children[1]);
    frame->loop_end = outer_end;
    frame->cases = outer_cases;
    if (!within_limit(l, node, (int)cases->len, MAX_NESTING, "cases in a switch"))
        return;

    if (value->count || stmt_affects(body, value))
        value = emit_let(l, "selector", value);
    /* A goto into one case would skip what the tests of the later ones rely on. */
    if (!has_free_labels(body) && split_cases(l, body, cases)) {
        emit_chain(l, value, cases);
    } else {
        emit_jumps(l, value, cases, end);
        stmt_extend(l->block, body);
    }
    place_label(l, end);
}
