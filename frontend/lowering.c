/* Lowers one kernel: the steps in order, and the means of emitting statements and errors. */
#include "frontend/lowering.h"

G_GNUC_PRINTF(3, 0) static void report(Lowering *l, Position at, const char *format, va_list arguments)
{
    enum { MAX_NOTES = 4 };
    l->refused = true;
    if (l->abandoned)
        return;
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    diagnostics_error(l->diagnostics, at, "%s", text);
    for (const Frame *frame = l->frame; frame->call; frame = frame->caller)
        if (l->frame->calls - frame->calls < MAX_NOTES || frame->calls == 1)
            diagnostics_note(l->diagnostics, node_position(frame->call), "in '%s', which the kernel calls here",
                             frame->definition->symbol->name);
}

void refuse(Lowering *l, const Node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(l, node ? node_position(node) : l->at, format, arguments);
    va_end(arguments);
}

void refuse_at(Lowering *l, Position at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(l, at, format, arguments);
    va_end(arguments);
}

bool within_limit(Lowering *l, const Node *node, int amount, int limit, const char *what)
{
    if (amount > limit) {
        refuse(l, node, "the kernel is past the limit of %d %s; split it, or move part of the work out of it", limit,
               what);
        l->abandoned = true;
    }
    return !l->abandoned;
}

Frame *frame_new(Ir *ir)
{
    return IR_NEW(ir, Frame, .variables = ir_table(ir), .callees = ir_table(ir), .sizes = ir_table(ir),
                  .labels = ir_table(ir));
}

Stmt *emit(Lowering *l, Stmt *stmt)
{
    if (!stmt->at.file)
        stmt->at = l->at;
    within_limit(l, NULL, ++l->statements, MAX_STATEMENTS, "statements, with helpers inlined");
    return stmt_append(l->block, stmt);
}

Stmt *open_block(Lowering *l)
{
    Stmt *outer = l->block;
    l->block = stmt_block(l->ir);
    l->block->at = l->at;
    return outer;
}

Stmt *close_block(Lowering *l, Stmt *outer)
{
    Stmt *inner = l->block;
    l->block = outer;
    return inner;
}

guint block_mark(const Lowering *l)
{
    return l->block->statements->len;
}

Expr *emit_let(Lowering *l, const char *name, Expr *value)
{
    return expr_variable(emit(l, stmt_declare(variable_new(value->type, name), value))->variable);
}

Expr *shared(Lowering *l, const char *name, Expr *value)
{
    return value->count ? emit_let(l, name, value) : value;
}

Expr *value_as_of(Lowering *l, Expr *value, guint mark)
{
    if (mark == block_mark(l))
        return value;
    Stmt *since = block_take(l->ir, l->block, mark, block_mark(l));
    if (stmt_affects(since, value))
        value = emit_let(l, "earlier", value);
    stmt_extend(l->block, since);
    return value;
}

static int nesting_of(const Stmt *block)
{
    int deepest = 0;
    for (guint i = 0; block && i < block->statements->len; i++) {
        int body = nesting_of(block_at(block, i)->body), otherwise = nesting_of(block_at(block, i)->otherwise);
        deepest = MAX(deepest, 1 + MAX(body, otherwise));
    }
    return deepest;
}

/* The prefixes stand before the prologue, so they cannot use its names. */
static void expand_prologue_in(const Lowering *l, Stmt *prefixes)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    FOR_EACH (Stmt, stmt, l->prologue->statements)
        if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_VALUE && stmt->value)
            g_hash_table_insert(values, stmt->variable, expr_substitute(stmt->value, values));
    stmt_substitute(prefixes, values);
}

static Stmt *lower_body(Lowering *l)
{
    Stmt *body = l->block = stmt_block(l->ir);
    body->at = l->at;
    const Node *statement = lower_prefixes(l, l->kernel);
    expand_prologue_in(l, body);
    if (is_entered_sideways(l, l->kernel))
        refuse(l, l->kernel, "a goto outside the kernel jumps into it; a kernel can only be entered at its start");
    Stmt *statements = lower_as_block(l, statement);
    if (!l->refused)
        resolve_jumps(l->ir, statements);
    stmt_extend(body, l->prologue);
    stmt_extend(body, statements);
    return body;
}

bool lower_kernel(Unit *unit, const Node *node, Kernel *kernel, Diagnostics *diagnostics)
{
    static const char nesting[] = "levels of nested statements and expressions";
    Ir *ir = unit->ir;
    Lowering l = {.ir = ir,
                  .unit = unit,
                  .diagnostics = diagnostics,
                  .kernel = node,
                  .frame = frame_new(ir),
                  .at = kernel->at,
                  .prologue = stmt_block(ir),
                  .outside = ir_table(ir),
                  .specialized = ir_table(ir),
                  .captures = ir_list(ir),
                  .captured = ir_table(ir),
                  .derived = ir_table(ir)};
    if (!within_limit(&l, node, node->height, MAX_NESTING, nesting))
        return false;
    l.frame->nesting = -node->depth;
    kernel->body = lower_body(&l);
    if (!within_limit(&l, node, nesting_of(kernel->body), MAX_NESTING, nesting))
        return false;
    check_spaces(&l, kernel->body);
    list_captures(&l, kernel);
    return !l.refused;
}
