/* Whether anything can read the value that a kernel leaves in a variable. */
#include "frontend/liveness.h"

/* After the node `from` and to the end of `scope`, the variable holds nothing older. */
typedef struct {
    const Node *from, *scope;
} Overwrite;

/* The block or for statement, if any, whose rest runs only after `assignment`. */
static const Node *dominated_scope(const Node *assignment)
{
    const Node *statement = assignment;
    while (node_is_binary(statement->parent, CXBinaryOperator_Comma))
        statement = statement->parent;
    const Node *scope = statement->parent;
    if (scope->kind == CXCursor_CompoundStmt)
        return scope->parent->kind == CXCursor_SwitchStmt ? NULL : scope;
    return scope->kind == CXCursor_ForStmt && scope->count == 4 && scope->children[0] == statement ? scope : NULL;
}

static bool reaches(const Node *kernel, const Node *read, Overwrite overwrite)
{
    if (kernel->order <= overwrite.from->last || !node_contains(overwrite.scope, kernel))
        return false;
    if (read->order > kernel->last)
        return true;
    for (const Node *loop = kernel->parent; loop && node_contains(overwrite.scope, loop); loop = loop->parent) {
        bool skips_overwrite = loop->order > overwrite.from->last || loop == overwrite.scope ||
                               (loop->kind == CXCursor_ForStmt && node_contains(loop->children[0], overwrite.from));
        if (node_is_loop(loop) && skips_overwrite && node_contains(loop, read))
            return true;
    }
    return false;
}

static Overwrite latest_before(const GArray *overwrites, const Node *read)
{
    guint i = overwrites->len - 1;
    while (i > 0 && g_array_index(overwrites, Overwrite, i).from->last >= read->order)
        i--;
    return g_array_index(overwrites, Overwrite, i);
}

bool is_live_after(const Symbol *variable, const Node *kernel)
{
    if (variable->is_static || kernel->function->has_jumps)
        return true;
    g_autoptr(GArray) overwrites = g_array_new(false, false, sizeof(Overwrite));
    Overwrite declaration = {variable->declaration, kernel->function->root};
    g_array_append_val(overwrites, declaration);
    FOR_EACH (Node, mention, variable->mentions) {
        while (!node_contains(g_array_index(overwrites, Overwrite, overwrites->len - 1).scope, mention))
            g_array_set_size(overwrites, overwrites->len - 1);
        const Node *user = mention->parent;
        if (node_is_binary(user, CXBinaryOperator_Assign) && user->children[0] == mention) {
            Overwrite overwrite = {user, dominated_scope(user)};
            if (overwrite.scope)
                g_array_append_val(overwrites, overwrite);
        } else if (reaches(kernel, mention, latest_before(overwrites, mention))) {
            return true;
        }
    }
    return false;
}
