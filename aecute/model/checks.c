/* Adds to a kernel the run-time checks of regions and shapes, as a term of 0 in a subscript that stops at a miss. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/model/claims.h"
#include "aecute/passes/polynomial.h"

typedef struct {
    Ir *ir;
    const RuntimeCheck *check;
    const Stmt *annotation;
    GPtrArray *regions;         /* Expr, with bounds that are evaluated once */
    GPtrArray *counters;        /* Expr */
    GPtrArray *declared_writes; /* Expr */
    GPtrArray *unbounded;       /* Expr: what the iteration writes without a region, and so may read back */
    Effects *iteration;         /* NULL for a shape, which is read on entry */
} Checker;

/* A span with the stride at which it moves its subscript. */
typedef struct {
    Variable *variable;
    Expr *count, *stride;
} Span;

/* Puts `first + variable` in the place of each span. NULL for AE_ALL. */
static Expr *open_spans(Expr *expr, GPtrArray *spans)
{
    Ir *ir = expr->type->ir;
    if (expr->kind == EXPR_SPAN) {
        if (!expr->count)
            return NULL;
        Expr *count = expr_plus(expr_subtract(expr->operands[1], expr->operands[0]), 1);
        Span *span = IR_NEW(ir, Span, variable_new(type_index(ir), "span"), expr_collected(count), NULL);
        g_ptr_array_add(spans, span);
        return expr_add(expr->operands[0], expr_variable(span->variable));
    }
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        if (!(operands[i] = open_spans(expr->operands[i], spans)))
            return NULL;
    return expr_with_operands(expr, operands);
}

static int stride_rank(const Expr *stride)
{
    int nodes = 0;
    FOR_EACH_PART (part, stride)
        nodes += part->kind == EXPR_VARIABLE || part->kind == EXPR_ACCESS;
    return nodes;
}

/* Longest first, as far as one can tell before the program runs. */
static int compare_strides(const void *left, const void *right)
{
    const Expr *a = (*(Span *const *)left)->stride, *b = (*(Span *const *)right)->stride;
    if (a->kind != EXPR_INTEGER || b->kind != EXPR_INTEGER)
        return stride_rank(b) - stride_rank(a);
    return (a->integer < b->integer) - (a->integer > b->integer);
}

static Expr *at_least(Expr *left, Expr *right)
{
    return expr_binary(OP_GREATER_EQUAL, left, right);
}

/* Whether `index` is among the values of `pattern`. True where that cannot be told. */
static Expr *matches(Expr *index, Expr *pattern)
{
    Ir *ir = index->type->ir;
    GPtrArray *spans = ir_list(ir);
    Expr *origin = open_spans(pattern, spans), *zero = expr_index(ir, 0), *one = expr_index(ir, 1);
    if (!origin)
        return expr_bool(ir, true);
    FOR_EACH (Span, span, spans)
        if (!(span->stride = expr_slope(origin, span->variable)))
            return expr_bool(ir, true);
    FOR_EACH (Span, span, spans) {
        bool backwards = span->stride->kind == EXPR_INTEGER && span->stride->integer < 0;
        origin = expr_replace(origin, span->variable, backwards ? expr_plus(span->count, -1) : zero);
        span->stride = backwards ? expr_unary(OP_NEGATE, span->stride) : span->stride;
        FOR_EACH (Span, other, spans)
            if (expr_uses(other->stride, span->variable))
                return expr_bool(ir, true);
    }
    g_ptr_array_sort(spans, compare_strides);

    /* Each span takes as much of the distance as it can; the last must take the rest. */
    Expr *rest = expr_collected(expr_subtract(index, origin)), *inside = at_least(rest, zero),
         *untold = expr_bool(ir, false);
    Expr *reach = zero;
    for (guint i = spans->len; i-- > 0;) {
        const Span *span = spans->pdata[i];
        if (expr_equal(expr_collected(span->stride), expr_collected(expr_plus(reach, 1))))
            reach = expr_plus(expr_multiply(span->count, span->stride), -1);
        else
            break;
        g_ptr_array_remove_index(spans, i);
    }
    FOR_EACH (Span, span, spans) {
        untold = expr_or(untold, expr_not(at_least(span->stride, one)));
        inside = expr_and(inside, at_least(span->count, one));
        Expr *steps = expr_binary(OP_MIN, expr_binary(OP_DIVIDE, rest, span->stride), expr_plus(span->count, -1));
        rest = expr_subtract(rest, expr_multiply(steps, span->stride));
    }
    return expr_or(untold, expr_and(inside, at_least(expr_collected(reach), rest)));
}

/* NULL if the region is of another array. */
static Expr *lies_within(const Expr *access, const Expr *region)
{
    Place a = place_of(access), r = place_of(region);
    Expr *inside = expr_bool(access->type->ir, true);
    if (a.base->kind == EXPR_ACCESS && r.base->kind == EXPR_ACCESS)
        inside = expr_equal(access_shape(a.base), access_shape(r.base)) ? lies_within(a.base, r.base) : NULL;
    else if (!expr_equal(a.base, r.base))
        inside = NULL;
    if (!inside || members_differ(access, region))
        return NULL;
    if (!expr_equal(access_shape(access), access_shape(region)))
        return access->type == region->type ? expr_and(inside, matches(place_byte_offset(&a), place_byte_offset(&r)))
                                            : inside;
    for (int d = 0; d < a.rank; d++)
        inside = expr_and(inside, matches(a.subscripts[d].index, r.subscripts[d].index));
    return inside;
}

static char *escaped(Ir *ir, const char *text)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, "%", "%%", 0);
    return ir_own_string(ir, copy);
}

static Expr *checked_zero(const Checker *checker, const Expr *access, Expr *inside)
{
    Ir *ir = checker->ir;
    const char *name = annotation_name(checker->check->kind), *array = describe_array(access);
    GPtrArray *operands = ir_list(ir);
    g_ptr_array_add(operands, expr_index(ir, 0));
    g_ptr_array_add(operands, inside);
    GString *message = g_string_new(checker->counters->len ? "iteration " : "the kernel");
    FOR_EACH (Expr, counter, checker->counters) {
        g_string_append_printf(message, "%s%s = %%", operands->len > 2 ? ", " : "",
                               escaped(ir, describe_expr(counter)));
        g_ptr_array_add(operands, expr_as_index(counter));
    }
    AnnotationKind kind = checker->check->kind;
    g_string_append_printf(message, " %s %s",
                           kind == ANNOTATION_READS    ? "reads"
                           : kind == ANNOTATION_WRITES ? "writes"
                                                       : "uses",
                           escaped(ir, array));
    Subscript subscripts[MAX_RANK];
    for (int d = 0, rank = access_subscripts(access, subscripts); d < rank; d++)
        if (subscripts[d].index->kind != EXPR_INTEGER || d == rank - 1) {
            g_string_append(message, "[%]");
            g_ptr_array_add(operands, subscripts[d].index);
        }
    g_string_append_printf(message, ", which the %s on line %d does not cover", name, checker->annotation->at.line);
    Check *check = IR_NEW(ir, Check, access->at.file ? access->at : checker->annotation->at, ir_own_string(ir, message),
                          ir_format(ir, "the %s on line %d does not cover '%s'", name, checker->annotation->at.line,
                                    describe_whole_array(ir, array)),
                          kind == ANNOTATION_SHAPE);
    return expr_node((Expr){EXPR_CHECKED, type_index(ir), .count = (int)operands->len,
                            .operands = (Expr **)operands->pdata, .check = check});
}

static Expr *add_check(Expr *access, void *context)
{
    const Checker *checker = context;
    if (access->kind != EXPR_ACCESS || !access->layout->rank ||
        !g_hash_table_contains(checker->check->origins, GINT_TO_POINTER(access->layout->origin)))
        return access;
    FOR_EACH (Expr, written, checker->unbounded)
        if (lies_within(access, written))
            return access;
    Expr *inside = NULL;
    FOR_EACH (Expr, region, checker->regions) {
        Expr *within = lies_within(access, region);
        inside = !within ? inside : inside ? expr_or(inside, within) : within;
    }
    if (!inside || expr_is_integer(inside, true))
        return access;
    /* The first subscript of all, so that not even a table of rows is read out of range. */
    Place place = place_of(access);
    Expr *zero = checked_zero(checker, access, inside);
    if (place.base->kind == EXPR_ACCESS && place.base->layout->rank &&
        place_of(place.base).subscripts[0].index->kind != EXPR_INTEGER) {
        Place table = place_of(place.base);
        table.subscripts[0].index = expr_add(table.subscripts[0].index, zero);
        place.base = expr_at(expr_access(place.base->type, &table), place.base->at);
    }
    Subscript *last = &place.subscripts[place.rank - 1];
    last->index = expr_add(last->index, zero);
    return expr_at(expr_access(access->type, &place), access->at);
}

/* Evaluates into `out` all of a region's subscripts but the spans themselves. A load that `iteration` leaves alone
 * waits for the access, without which its memory may not exist. */
static Expr *freeze(Stmt *out, Expr *expr, Effects *iteration)
{
    if (iteration && expr_may_trap(expr) && effects_is_stable(iteration, expr))
        return expr;
    if (!expr_contains(expr, EXPR_SPAN))
        return expr->kind == EXPR_INTEGER ? expr : stmt_let(out, "bound", expr);
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++) {
        bool is_index =
            expr->kind != EXPR_ACCESS || i % 3 == 1 || (i == 0 && expr_contains(expr->operands[0], EXPR_SPAN));
        operands[i] = is_index ? freeze(out, expr->operands[i], iteration) : expr->operands[i];
    }
    return expr_with_operands(expr, operands);
}

static void add_regions(const Checker *checker, Stmt *annotation, Stmt *out)
{
    stmt_extend(out, annotation->body);
    annotation->body = stmt_block(checker->ir);
    FOR_EACH (Expr, region, annotation->arguments) {
        Place place = place_of(region);
        for (int d = 0; d < place.rank; d++)
            place.subscripts[d].index = freeze(out, place.subscripts[d].index, checker->iteration);
        g_ptr_array_add(checker->regions, expr_access(region->type, &place));
    }
}

static void find_unbounded_writes(const Checker *checker, const Stmt *rest)
{
    FOR_EACH_STMT (stmt, rest) {
        if (stmt->kind != STMT_ASSIGN || stmt_defined(stmt))
            continue;
        bool declared = false;
        FOR_EACH (Expr, region, checker->declared_writes)
            declared = declared || lies_within(stmt->target, region);
        if (!declared)
            g_ptr_array_add(checker->unbounded, stmt->target);
    }
}

static void check_block(Ir *ir, Stmt *block, const RuntimeCheck *check)
{
    Checker checker = {ir, check, NULL, ir_list(ir), ir_list(ir), ir_list(ir), ir_list(ir), NULL};
    Stmt *out = stmt_block(ir), *rest = stmt_block(ir);
    FOR_EACH (Stmt, stmt, block->statements) {
        bool own = stmt->kind == STMT_ANNOTATION && stmt->origin == check->space;
        if (own && stmt->annotation == ANNOTATION_SPACE) {
            checker.counters = stmt->arguments;
            checker.iteration = effects_of(ir, block, block);
        }
        if (own && stmt->annotation == ANNOTATION_WRITES)
            g_ptr_array_extend(checker.declared_writes, stmt->arguments, NULL, NULL);
        if (own && stmt->annotation == check->kind && !checker.annotation)
            checker.annotation = stmt;
        /* An iteration may read back what it wrote. */
        if (own && (stmt->annotation == check->kind ||
                    (check->kind == ANNOTATION_READS && stmt->annotation == ANNOTATION_WRITES))) {
            add_regions(&checker, stmt, out);
            rest = stmt_block(ir);
        } else if (stmt->kind != STMT_ANNOTATION) {
            stmt_append(rest, stmt);
        }
        stmt_append(out, stmt);
    }
    if (!checker.annotation)
        return;
    if (check->kind == ANNOTATION_READS)
        find_unbounded_writes(&checker, rest);
    block->statements = out->statements;
    FOR_EACH_STMT (stmt, rest)
        if (stmt->kind != STMT_ANNOTATION)
            FOR_EACH_SLOT (slot, stmt)
                *slot = expr_rewrite(*slot, add_check, &checker);
}

void insert_checks(Ir *ir, Stmt *body, const GPtrArray *checks)
{
    FOR_EACH (RuntimeCheck, check, checks)
        FOR_EACH_STMT (block, body)
            if (block->kind == STMT_BLOCK)
                check_block(ir, block, check);
}
