/* Rolls the statements for the members of a struct into one, and that into the loop around it. */
#include "backends/common/vector_members.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_varying.h"

typedef struct {
    Ir *ir;
    int count;
    Variable *index; /* the member's number, as an index */
    int64_t wanted;  /* the member whose stores are being sliced out */
    Variable *counter;
    GHashTable *partners[MAX_MEMBERS]; /* from the variables of the first member's slice to those of each other's */
} Roller;

/* How many elements lie between one iteration's and the next's; 0 if that is not a constant. */
static int64_t elements_apart(const Expr *access, const Variable *counter)
{
    Expr *step = access_step(access, counter);
    int bytes = access->type->bytes;
    return step && step->kind == EXPR_INTEGER && step->integer % bytes == 0 ? step->integer / bytes : 0;
}

/* The constant part of the address, in bytes. */
static int64_t constant_offset(const Expr *access)
{
    Place place = place_of(access);
    return index_constant(place_byte_offset(&place));
}

static int64_t member_of(const Roller *roller, const Expr *access)
{
    return (constant_offset(access) / access->type->bytes % roller->count + roller->count) % roller->count;
}

static bool stores_another_member(const Stmt *stmt, void *context)
{
    const Roller *roller = context;
    return vector_stored(stmt) && member_of(roller, stmt->target) != roller->wanted;
}

static Expr *with_subscript(const Expr *access, Variable *index)
{
    Place place = place_of(access);
    Ir *ir = index->type->ir;
    if (place.rank == MAX_RANK)
        return NULL;
    place.subscripts[place.rank++] =
        (Subscript){expr_variable(index), expr_index(ir, 1), expr_index(ir, 0), access->type->bytes};
    place.members[place.rank] = NULL;
    return expr_access(access->type, &place);
}

static bool are_adjacent(const Roller *roller, Expr *const *accesses)
{
    Place first = place_of(accesses[0]);
    for (int member = 1; member < roller->count; member++) {
        Place place = place_of(accesses[member]);
        const Expr *gap = expr_collected(expr_subtract(place_byte_offset(&place), place_byte_offset(&first)));
        if (!expr_equal(place.base, first.base) || !expr_is_integer(gap, member * (int64_t)accesses[0]->type->bytes))
            return false;
    }
    return true;
}

/* An expression of a member's slice, with the first slice's variables. */
static Expr *as_in_first(const Roller *roller, int member, Expr *expr)
{
    return member ? expr_substitute(expr, roller->partners[member]) : expr;
}

static Expr *select_by_member(const Roller *roller, Expr *const *values)
{
    Expr *number = expr_convert(type_integer(roller->ir, 4, true), expr_variable(roller->index));
    Expr *value = values[roller->count - 1];
    for (int member = roller->count - 2; member >= 0; member--)
        value = expr_select(expr_binary(OP_EQUAL, number, expr_integer(number->type, member)), values[member], value);
    return value;
}

/* One expression that is each of `exprs` for its member, or NULL. */
static Expr *roll_exprs(const Roller *roller, Expr *const *exprs)
{
    Expr *first = exprs[0];
    bool same = true, fixed = true, alike = true;
    for (int member = 0; member < roller->count; member++) {
        const Expr *expr = exprs[member];
        if (expr->type != first->type)
            return NULL;
        same &= expr_equal(expr, first);
        fixed &= !expr->count &&
                 (expr->kind != EXPR_VARIABLE || !g_hash_table_contains(roller->partners[0], expr->variable));
        alike &= expr->kind == first->kind && expr->count == first->count && expr->count;
    }
    if (same || fixed)
        return same ? first : select_by_member(roller, exprs);
    if (!alike)
        return NULL;
    if (first->kind == EXPR_ACCESS)
        return are_adjacent(roller, exprs) ? with_subscript(first, roller->index) : NULL;

    Expr *operands[first->count];
    for (int i = 0; i < first->count; i++) {
        Expr *column[MAX_MEMBERS] = {first->operands[i]};
        for (int member = 1; member < roller->count; member++) {
            Expr head = *exprs[member];
            head.operands = first->operands;
            if (!expr_equal(&head, first))
                return NULL;
            column[member] = exprs[member]->operands[i];
        }
        if (!(operands[i] = roll_exprs(roller, column)))
            return NULL;
    }
    return expr_with_operands(first, operands);
}

static bool roll_slot(const Roller *roller, Stmt *const *stmts, size_t offset)
{
    Expr **slot = (Expr **)((char *)stmts[0] + offset), *exprs[MAX_MEMBERS] = {*slot};
    for (int member = 1; member < roller->count; member++) {
        Expr *expr = *(Expr **)((char *)stmts[member] + offset);
        if (!expr != !*slot)
            return false;
        exprs[member] = expr ? as_in_first(roller, member, expr) : NULL;
    }
    return !*slot || (*slot = roll_exprs(roller, exprs));
}

static bool have_one_shape(const Stmt *a, const Stmt *b)
{
    if (a->kind != b->kind || a->declares != b->declares || a->compare != b->compare)
        return false;
    return a->statements ? a->statements->len == b->statements->len
                         : !a->variable || a->variable->type == b->variable->type;
}

/* The first slice becomes the statement that is each slice for its member. */
static bool roll_slices(Roller *roller, Stmt *const *slices)
{
    static const size_t slots[] = {offsetof(Stmt, target), offsetof(Stmt, value), offsetof(Stmt, limit),
                                   offsetof(Stmt, step), offsetof(Stmt, stop)};
    Stmt **lists[MAX_MEMBERS] = {NULL};
    for (int member = 0; member < roller->count; member++)
        lists[member] = ir_own(roller->ir, stmt_descendants(slices[member]), g_free);
    for (int at = 0; lists[0] && lists[0][at]; at++) {
        Stmt *stmts[MAX_MEMBERS] = {lists[0][at]};
        for (int member = 0; member < roller->count; member++) {
            stmts[member] = lists[member][at];
            if (!have_one_shape(stmts[0], stmts[member]) || (stmts[0]->kind == STMT_FOR && !stmts[0]->declares))
                return false;
            if (stmts[0]->variable)
                g_hash_table_insert(roller->partners[member], stmts[member]->variable,
                                    expr_variable(stmts[0]->variable));
        }
        for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
            if (!roll_slot(roller, stmts, slots[i]))
                return false;
    }
    return true;
}

static bool is_stored(const Stmt *body, const Expr *access)
{
    FOR_EACH_STMT (stmt, body)
        if (vector_stored(stmt) &&
            (accesses_may_overlap(stmt->target, access) || expr_equal(stmt->target->operands[0], access->operands[0])))
            return true;
    return false;
}

/* Whether a slice uses only its own member of what the body stores, so that slices are independent. */
static bool keeps_to_its_member(const Stmt *slice, const Stmt *body)
{
    FOR_EACH_EXPR (expr, slice)
        if (expr->kind == EXPR_ACCESS && is_stored(body, expr)) {
            bool same = false;
            FOR_EACH_STMT (stmt, slice)
                same |= vector_stored(stmt) && expr_equal(stmt->target, expr);
            if (!same)
                return false;
        }
    return true;
}

static Stmt *roll_statements(Roller *roller, const Stmt *body)
{
    Stmt *slices[MAX_MEMBERS] = {NULL};
    for (int member = 0; member < roller->count; member++) {
        roller->wanted = member;
        roller->partners[member] = ir_table(roller->ir);
        slices[member] = stmt_copy(roller->ir, body);
        stmt_remove(slices[member], stores_another_member, roller);
        drop_dead_code(roller->ir, slices[member], NULL);
        if (!keeps_to_its_member(slices[member], body))
            return NULL;
    }
    return roll_slices(roller, slices) ? slices[0] : NULL;
}

typedef struct {
    const Roller *roller;
    const Members *members;
} Collapser;

static Expr *collapse_access(Expr *expr, void *context)
{
    const Collapser *collapser = context;
    const Roller *roller = collapser->roller;
    if (expr->kind != EXPR_ACCESS || elements_apart(expr, roller->index) != 1)
        return expr;
    Expr *zero = expr_index(roller->ir, 0), *first = expr_replace(expr, roller->index, zero);
    if (elements_apart(expr, roller->counter) == roller->count) {
        Expr *collapsed = with_subscript(expr_replace(first, roller->counter, zero), collapser->members->position);
        return collapsed ? collapsed : expr;
    }
    if (expr_uses(expr, roller->counter))
        return expr;
    Expr *operands[] = {expr_variable(collapser->members->member), first, expr_index(roller->ir, roller->count)};
    return vector_call(VECTOR_PICK, expr->type, 3, operands);
}

static bool has_pick(const Expr *expr)
{
    FOR_EACH_PART (part, expr)
        if (vector_op(part) == VECTOR_PICK)
            return true;
    return false;
}

/* A pick reads every member, so it needs a uniform address, and must stand where all members go. */
static bool picks_are_uniform(Ir *ir, const Members *members)
{
    GPtrArray *roots = ir_list(ir);
    g_ptr_array_add(roots, members->position);
    g_ptr_array_add(roots, members->member);
    Varying varying = varying_find(ir, members->body, roots);
    FOR_EACH_STMT (stmt, members->body) {
        if (stmt->target && has_pick(stmt->target))
            return false;
        if (stmt_diverges(&varying, stmt))
            FOR_EACH_EXPR (expr, stmt)
                if (vector_op(expr) == VECTOR_PICK)
                    return false;
    }
    FOR_EACH_EXPR (expr, members->body) {
        if (vector_op(expr) == VECTOR_PICK && expr_varies(&varying, expr->operands[1]))
            return false;
        for (int i = expr->kind == EXPR_ACCESS ? 0 : 1;
             (expr->kind == EXPR_ACCESS || expr_is_lazy(expr)) && i < expr->count; i++)
            if (has_pick(expr->operands[i]))
                return false;
    }
    return true;
}

static const Stmt *sole_member_loop(const Stmt *body, int count)
{
    const Stmt *loop = body->statements->len == 1 ? body->statements->pdata[0] : NULL;
    return loop && loop->parallel && loop->canonical && !loop->stop && expr_is_integer(loop->value, 0) &&
                   expr_is_integer(loop->limit, count)
               ? loop
               : NULL;
}

bool split_members(Ir *ir, const Stmt *body, Variable *counter, Members *members)
{
    int64_t count = 0;
    FOR_EACH_STMT (stmt, body)
        if (vector_stored(stmt) && !count)
            count = elements_apart(stmt->target, counter);
    if (count < 2 || count > MAX_MEMBERS)
        return false;
    const Stmt *loop = sole_member_loop(body, (int)count);
    Roller roller = {.ir = ir, .count = (int)count, .counter = counter};
    roller.index = loop ? loop->variable : variable_new(counter->type, "member");
    Stmt *rolled = loop ? stmt_copy(ir, loop->body) : roll_statements(&roller, body);
    if (!rolled || stmt_assigned_variables(ir, rolled)->len)
        return false;

    *members = (Members){roller.count, variable_new(counter->type, "position"),
                         variable_new(type_integer(ir, 4, true), "member"), rolled};
    stmt_rewrite(rolled, collapse_access, &(Collapser){&roller, members});
    stmt_replace(rolled, roller.index, expr_as_index(expr_variable(members->member)));
    return stmt_reads(rolled, counter) == 0 && picks_are_uniform(ir, members);
}
