/* Checks each AE_SPACE against the loops around it, and the other annotations of its block against it. */
#include "aecute/ir/describe.h"
#include "frontend/lowering.h"

typedef struct {
    Lowering *l;
    GPtrArray *loops; /* those around the block, outermost first */
} Walk;

/* The annotations that stand in one loop's body. */
typedef struct {
    GPtrArray *all;
    Stmt *space;
} Group;

static Variable *loop_counter(const Lowering *l, Variable *variable)
{
    const DerivedCounter *derived = g_hash_table_lookup(l->derived, variable);
    return derived ? derived->counter : variable;
}

/* Which of the enclosing loops the argument is the counter of, or -1. */
static int depth_of(const Walk *walk, const Expr *argument)
{
    for (guint i = 0; argument->kind == EXPR_VARIABLE && i < walk->loops->len; i++)
        if (((const Stmt *)walk->loops->pdata[i])->variable == loop_counter(walk->l, argument->variable))
            return (int)i;
    return -1;
}

static void refuse_counter(const Walk *walk, const Expr *argument)
{
    bool is_stepped = false;
    FOR_EACH (Stmt, loop, walk->loops)
        is_stepped |= loop->kind == STMT_WHILE && stmt_affects(loop->body, argument);
    if (is_stepped)
        refuse_at(walk->l, argument->at,
                  "AE_SPACE names '%s', whose loop does not count: a counter is an integer whose address is not taken, "
                  "that is compared with a limit, and that changes only by adding a step",
                  describe_expr(argument));
    else
        refuse_at(walk->l, argument->at, "AE_SPACE names '%s', which is not the counter of an enclosing loop",
                  describe_expr(argument));
}

static bool names_counters(const Walk *walk, const Stmt *space)
{
    bool is_valid = true;
    uint64_t named = 0;
    FOR_EACH (Expr, argument, space->arguments) {
        int depth = depth_of(walk, argument);
        if (depth < 0)
            refuse_counter(walk, argument);
        else if (named >> depth % 64 & 1)
            refuse_at(walk->l, argument->at, "AE_SPACE names '%s' twice", describe_expr(argument));
        else if ((named |= UINT64_C(1) << depth % 64))
            continue;
        is_valid = false;
    }
    return is_valid;
}

static bool has_one_per_counter(const Stmt *annotation)
{
    return annotation->annotation == ANNOTATION_AFTER || annotation->annotation == ANNOTATION_TILE;
}

static bool counts_agree(Lowering *l, const Group *group, bool is_implied)
{
    bool agree = true;
    guint counters = group->space->arguments->len;
    FOR_EACH (Stmt, annotation, group->all) {
        guint given = annotation->arguments->len;
        if (!has_one_per_counter(annotation) || given == counters)
            continue;
        refuse_at(l, annotation->at, "%s has %u argument%s, but needs one for each counter of the space, and %s",
                  annotation_name(annotation->annotation), given, given == 1 ? "" : "s",
                  is_implied ? "without AE_SPACE that is this loop's alone; name the counters with AE_SPACE"
                             : ir_format(l->ir, "AE_SPACE names %u", counters));
        agree = false;
    }
    return agree;
}

static void check_repeats(Lowering *l, const Group *group)
{
    bool seen[ANNOTATION_SPECIALIZE + 1] = {0};
    FOR_EACH (Stmt, annotation, group->all) {
        AnnotationKind kind = annotation->annotation;
        if (seen[kind] && (kind == ANNOTATION_SPACE || kind == ANNOTATION_TILE))
            refuse_at(l, annotation->at, "this loop's body already has an %s; keep one", annotation_name(kind));
        if ((kind == ANNOTATION_AFTER && seen[ANNOTATION_INDEPENDENT]) ||
            (kind == ANNOTATION_INDEPENDENT && seen[ANNOTATION_AFTER]))
            refuse_at(l, annotation->at,
                      "AE_INDEPENDENT says that no iteration comes before another, and AE_AFTER that one does; remove "
                      "the one that is wrong");
        seen[kind] = true;
    }
}

static void swap_arguments(Stmt *annotation, guint first)
{
    void **arguments = annotation->arguments->pdata + first, *saved = arguments[0];
    arguments[0] = arguments[1];
    arguments[1] = saved;
}

/* Outermost first, however the user listed them. */
static void sort_counters(const Walk *walk, const Group *group)
{
    const GPtrArray *counters = group->space->arguments;
    for (guint end = counters->len; end > 1; end--)
        for (guint i = 0; i + 1 < end; i++)
            if (depth_of(walk, counters->pdata[i]) > depth_of(walk, counters->pdata[i + 1]))
                FOR_EACH (Stmt, annotation, group->all)
                    if (annotation == group->space || has_one_per_counter(annotation))
                        swap_arguments(annotation, i);
}

/* Where a loop has a counter of its own, the space and its predecessors are stated in that. */
static void use_loop_counter(Lowering *l, const Group *group, guint position)
{
    Expr *named = group->space->arguments->pdata[position];
    const DerivedCounter *derived = g_hash_table_lookup(l->derived, named->variable);
    if (derived)
        group->space->arguments->pdata[position] = expr_at(expr_variable(derived->counter), named->at);
    FOR_EACH (Stmt, after, group->all) {
        if (after->annotation != ANNOTATION_AFTER)
            continue;
        Expr *value = after->arguments->pdata[position];
        if ((value->type->kind == TYPE_POINTER) != (named->type->kind == TYPE_POINTER))
            refuse_at(l, value->at, "this argument of AE_AFTER must be a value of '%s'", named->variable->name);
        else if (derived)
            after->arguments->pdata[position] =
                expr_at(expr_replace(derived->inverse, named->variable, expr_convert(named->type, value)), value->at);
    }
}

/* Annotations without AE_SPACE speak of the loop whose body they stand in. */
static Stmt *implied_space(const Walk *walk, const Stmt *block, const Stmt *first)
{
    Lowering *l = walk->l;
    const Stmt *loop = walk->loops->len ? walk->loops->pdata[walk->loops->len - 1] : NULL;
    if (!loop || loop->kind != STMT_FOR) {
        refuse_at(l, first->at,
                  "%s stands in a loop that does not count; move it to one that does, or name the counters of "
                  "enclosing loops with AE_SPACE",
                  annotation_name(first->annotation));
        return NULL;
    }
    Variable *counter = loop->variable, *declared = block_at(block, 0)->variable;
    if (declared && loop_counter(l, declared) == counter)
        counter = declared;
    Stmt *space = stmt_annotation(l->ir, ANNOTATION_SPACE, first->at);
    g_ptr_array_add(space->arguments, expr_at(expr_variable(counter), first->at));
    return space;
}

static void check_group(const Walk *walk, Stmt *block, Group *group)
{
    Stmt *first = group->all->pdata[0];
    bool is_implied = !group->space;
    check_repeats(walk->l, group);
    if (is_implied && !(group->space = implied_space(walk, block, first)))
        return;
    if (!names_counters(walk, group->space) || !counts_agree(walk->l, group, is_implied))
        return;
    sort_counters(walk, group);
    for (guint i = 0; i < group->space->arguments->len; i++)
        use_loop_counter(walk->l, group, i);
    guint index;
    g_ptr_array_find(block->statements, first, &index);
    g_ptr_array_remove(block->statements, group->space);
    block_insert(block, index, group->space);
}

static void check_block(Walk *walk, Stmt *block)
{
    g_autoptr(GPtrArray) annotations = g_ptr_array_new();
    Group group = {annotations, NULL};
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->kind == STMT_ANNOTATION && stmt->annotation < ANNOTATION_SHAPE) {
            g_ptr_array_add(annotations, stmt);
            if (stmt->annotation == ANNOTATION_SPACE && !group.space)
                group.space = stmt;
        } else if (stmt->kind == STMT_IF) {
            check_block(walk, stmt->body);
            check_block(walk, stmt->otherwise);
        } else if (stmt_is_loop(stmt)) {
            g_ptr_array_add(walk->loops, stmt);
            check_block(walk, stmt->body);
            g_ptr_array_remove_index(walk->loops, walk->loops->len - 1);
        }
    }
    if (annotations->len)
        check_group(walk, block, &group);
}

void check_spaces(Lowering *l, Stmt *body)
{
    check_block(&(Walk){l, ir_list(l->ir)}, body);
}
