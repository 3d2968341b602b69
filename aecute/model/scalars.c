/* Recognises the reductions that give the same result in any grouping. */
#include "aecute/model/scalars.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"

static int occurrences(const Expr *expr, const Expr *running)
{
    int count = 0;
    FOR_EACH_PART (part, expr)
        count += expr_equal(part, running);
    return count;
}

const Type *fold_type(const Type *type)
{
    return type->kind == TYPE_INTEGER ? type_integer(type->ir, MAX(type->bytes, (int)sizeof(int)), false) : type;
}

/* Integers regroup modulo their size, so the running value may pass through any type that is as wide. */
static bool keeps_fold(const Type *type, const Type *running)
{
    return type->kind == running->kind && (type->kind != TYPE_INTEGER || type->bytes >= running->bytes);
}

static bool agree(Scalar *scalar, Role role, Op op)
{
    if (scalar->role != ROLE_LAST)
        return scalar->role == role && scalar->op == op;
    scalar->role = role;
    scalar->op = op;
    return true;
}

static bool is_fold(Scalar *scalar, const Expr *value, const Expr *running)
{
    if (expr_equal(value, running))
        return true;
    if (!keeps_fold(value->type, running->type))
        return false;
    Expr *const *operands = value->operands;
    if (value->kind == EXPR_CONVERT)
        return is_fold(scalar, operands[0], running);
    if (value->kind == EXPR_SELECT)
        return !occurrences(operands[0], running) && is_fold(scalar, operands[1], running) &&
               is_fold(scalar, operands[2], running);
    if (value->kind != EXPR_BINARY)
        return false;
    Op op = value->op == OP_SUBTRACT ? OP_ADD : value->op;
    int side = !occurrences(operands[0], running);
    return (op == OP_ADD || op == OP_MULTIPLY || (op >= OP_BIT_AND && op <= OP_BIT_XOR)) &&
           !(value->op == OP_SUBTRACT && side) && !occurrences(operands[!side], running) &&
           agree(scalar, ROLE_FOLD, op) && is_fold(scalar, operands[side], running);
}

Expr *refold(Expr *value, const Expr *running, Expr *partial)
{
    const Type *type = partial->type;
    if (expr_equal(value, running))
        return partial;
    if (!occurrences(value, running))
        return expr_convert(type, value);
    Expr *const *operands = value->operands;
    if (value->kind == EXPR_CONVERT)
        return refold(operands[0], running, partial);
    if (value->kind == EXPR_SELECT)
        return expr_select(operands[0], refold(operands[1], running, partial), refold(operands[2], running, partial));
    return expr_binary(value->op, refold(operands[0], running, partial), refold(operands[1], running, partial));
}

static bool widens(const Type *wide, const Type *narrow)
{
    return type_contains(wide, narrow) ||
           (wide->kind == TYPE_FLOAT && narrow->kind == TYPE_FLOAT && wide->bytes >= narrow->bytes);
}

static const Expr *unwidened(const Expr *expr)
{
    while (expr->kind == EXPR_CONVERT && widens(expr->type, expr->operands[0]->type))
        expr = expr->operands[0];
    return expr;
}

/* A float `a > b ? a : b` forgets its running value at a NaN, so it counts only if the user lets it regroup. */
static bool extreme_operands(const Expr *value, bool regroups, Op *op, Expr *const **operands)
{
    *operands = value->operands;
    if (expr_is_binary(value, OP_MIN) || expr_is_binary(value, OP_MAX)) {
        *op = value->op;
        return true;
    }
    if (value->kind == EXPR_CALL) {
        *op = g_str_has_prefix(value->function, "fmin") ? OP_MIN : OP_MAX;
        return g_strv_contains((const char *[]){"fmin", "fminf", "fminl", "fmax", "fmaxf", "fmaxl", NULL},
                               value->function);
    }
    const Expr *test = value->kind == EXPR_SELECT ? value->operands[0] : NULL;
    if (!regroups || !test || test->kind != EXPR_BINARY || test->op < OP_LESS || test->op > OP_GREATER_EQUAL)
        return false;
    *operands = test->operands;
    bool in_order = expr_equal(value->operands[1], test->operands[0]);
    *op = in_order == (test->op >= OP_GREATER) ? OP_MAX : OP_MIN;
    return expr_equal(value->operands[1], test->operands[!in_order]) &&
           expr_equal(value->operands[2], test->operands[in_order]);
}

/* For a truth value, "or" is the maximum and "and" the minimum. A share evaluates what the source would skip. */
static bool is_logical_extreme(Scalar *scalar, const Expr *value, const Expr *running)
{
    if (expr_is_binary(value, OP_NOT_EQUAL) && expr_is_integer(value->operands[1], 0))
        value = value->operands[0];
    while (value->kind == EXPR_CONVERT &&
           (value->type->kind == TYPE_BOOL || widens(value->type, value->operands[0]->type)))
        value = value->operands[0];
    if (value->kind != EXPR_BINARY)
        return expr_equal(value, running);
    int side = !occurrences(value->operands[0], running);
    const Expr *other = value->operands[!side];
    bool is_truth = unwidened(other)->type->kind == TYPE_BOOL || expr_is_integer(other, 0) || expr_is_integer(other, 1),
         harmless = side || !expr_may_trap(other);
    bool any = value->op == OP_BIT_OR || (value->op == OP_MAX && is_truth) || (value->op == OP_OR && harmless);
    bool all = ((value->op == OP_BIT_AND || value->op == OP_MIN) && is_truth) || (value->op == OP_AND && harmless);
    return (any || all) && !occurrences(other, running) && agree(scalar, ROLE_EXTREME, any ? OP_MAX : OP_MIN) &&
           is_logical_extreme(scalar, value->operands[side], running);
}

static bool is_extreme(Scalar *scalar, const Expr *value, const Expr *running, bool regroups)
{
    if (expr_equal(value, running))
        return true;
    if (running->type->kind == TYPE_BOOL)
        return is_logical_extreme(scalar, value, running);
    if (!widens(value->type, running->type))
        return false;
    if (value->kind == EXPR_CONVERT)
        return is_extreme(scalar, value->operands[0], running, regroups);
    Op op;
    Expr *const *operands;
    if (!extreme_operands(value, regroups, &op, &operands))
        return false;
    int side = !occurrences(operands[0], running);
    const Expr *other = unwidened(operands[!side]);
    /* Rounding a wider float keeps the order; truncating a wider integer does not. */
    bool fits = other->type->kind == TYPE_FLOAT || value->type->kind == TYPE_FLOAT ||
                type_contains(running->type, other->type) ||
                (other->kind == EXPR_INTEGER && other->integer >= type_min(running->type) &&
                 other->integer <= type_max(running->type));
    return fits && !occurrences(other, running) && agree(scalar, ROLE_EXTREME, op) &&
           is_extreme(scalar, operands[side], running, regroups);
}

/* `v = c ? e : v` is `if (c) v = e`. */
static void open_conditional(Stmt *stmt)
{
    Expr *value = stmt->value;
    if (stmt->kind != STMT_ASSIGN || !stmt_defined(stmt) || value->kind != EXPR_SELECT)
        return;
    for (int arm = 1; arm <= 2; arm++)
        if (expr_equal(value->operands[3 - arm], stmt->target) && !occurrences(value->operands[arm], stmt->target) &&
            !(stmt->regroups && value->type->kind == TYPE_FLOAT)) {
            Stmt *assignment = ir_copy(value->type->ir, stmt, sizeof *stmt);
            assignment->value = value->operands[arm];
            *stmt = *stmt_if(arm == 1 ? value->operands[0] : expr_not(value->operands[0]), assignment, NULL);
            return;
        }
}

/* In `other && candidate > record`, the last test; what followed it would run more often in a share than in the source.
 */
static const Expr *record_test(const Expr *condition, const Expr *running, Op *op)
{
    if (expr_is_binary(condition, OP_AND)) {
        int side = !occurrences(condition->operands[0], running);
        bool harmless =
            !occurrences(condition->operands[!side], running) && (side || !expr_may_trap(condition->operands[1]));
        return harmless ? record_test(condition->operands[side], running, op) : NULL;
    }
    if (condition->kind != EXPR_BINARY || condition->op < OP_LESS || condition->op > OP_GREATER_EQUAL)
        return NULL;
    int side = expr_equal(unwidened(condition->operands[1]), running);
    *op = side ? condition->op : op_mirrored(condition->op);
    const Expr *candidate = condition->operands[!side];
    return expr_equal(unwidened(condition->operands[side]), running) && !occurrences(candidate, running) ? candidate
                                                                                                         : NULL;
}

static bool traps_beyond(const Expr *expr, const Expr *evaluated)
{
    if (!expr_may_trap(expr) || occurrences(evaluated, expr))
        return false;
    for (int i = 0; i < expr->count; i++)
        if (traps_beyond(expr->operands[i], evaluated))
            return true;
    return expr->kind == EXPR_ACCESS || expr->kind == EXPR_CHECKED || expr_is_binary(expr, OP_DIVIDE) ||
           expr_is_binary(expr, OP_REMAINDER);
}

static bool is_same_value(const Expr *a, const Expr *b)
{
    if (a->kind == EXPR_INTEGER && b->kind == EXPR_INTEGER)
        return a->integer == b->integer && (a->integer >= 0 || a->type->is_signed == b->type->is_signed);
    return expr_equal(unwidened(a), unwidened(b));
}

static bool is_record(Scalar *scalar, const Stmt *branch, const Expr *running)
{
    Op op;
    const Expr *candidate = record_test(branch->value, running, &op);
    if (!candidate || !stmt_is_empty(branch->otherwise))
        return false;
    int replacements = 0;
    FOR_EACH (Stmt, stmt, branch->body->statements) {
        if (!stmt_defined(stmt) || stmt->body || !stmt->value || occurrences(stmt->value, running) ||
            traps_beyond(stmt->value, candidate))
            return false;
        if (stmt_defined(stmt) == running->variable)
            replacements += is_same_value(stmt->value, candidate) ? 1 : 2;
    }
    return replacements == 1 && agree(scalar, ROLE_RECORD, op);
}

static bool classify_block(Scalar *scalar, const Stmt *block, const Expr *running)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        bool reads = false;
        FOR_EACH_SLOT (slot, stmt)
            reads = reads || expr_uses(*slot, running->variable);
        if (reads && stmt->kind == STMT_IF) {
            if (!is_record(scalar, stmt, running))
                return false;
        } else if (reads) {
            bool regroups =
                running->type->kind == TYPE_INTEGER ||
                (stmt->regroups && running->type->kind >= TYPE_FLOAT && running->type->kind <= TYPE_COMPLEX);
            Scalar before = *scalar;
            if (stmt->kind != STMT_ASSIGN || stmt_defined(stmt) != running->variable)
                return false;
            if (!(regroups && is_fold(scalar, stmt->value, running))) {
                *scalar = before;
                if (!is_extreme(scalar, stmt->value, running, stmt->regroups))
                    return false;
            }
        } else {
            if (stmt->variable == running->variable ||
                (stmt->kind == STMT_BLOCK && !classify_block(scalar, stmt, running)) ||
                (stmt->body && !classify_block(scalar, stmt->body, running)) ||
                (stmt->otherwise && !classify_block(scalar, stmt->otherwise, running)))
                return false;
            continue;
        }
        g_ptr_array_add(scalar->updates, stmt);
    }
    return true;
}

static int assignments(const Stmt *root, const Variable *variable)
{
    int count = 0;
    FOR_EACH_STMT (stmt, root)
        count += stmt_defined(stmt) == variable;
    return count;
}

/* A share takes a record's branch more often than the source does, so all else in it must go with the record. */
static void find_companions(Ir *ir, const Stmt *body, Scalar *record, const GPtrArray *scalars)
{
    Stmt *branches = stmt_block(ir);
    g_ptr_array_extend(branches->statements, record->updates, NULL, NULL);
    GPtrArray *companions = ir_list(ir);
    FOR_EACH (Variable, variable, stmt_assigned_variables(ir, branches)) {
        Scalar *companion = NULL;
        FOR_EACH (Scalar, scalar, scalars)
            companion = scalar->variable == variable ? scalar : companion;
        if (companion == record)
            continue;
        bool always = true;
        FOR_EACH (Stmt, branch, record->updates)
            always = always && assignments(branch, variable);
        if (!companion || companion->role != ROLE_LAST || stmt_reads(body, variable) || !always ||
            assignments(body, variable) != assignments(branches, variable)) {
            record->role = ROLE_CARRIED;
            return;
        }
        g_ptr_array_add(companions, companion);
    }
    FOR_EACH (Scalar, companion, companions) {
        companion->role = ROLE_COMPANION;
        companion->record = record;
    }
}

GPtrArray *classify_scalars(Ir *ir, Stmt *body)
{
    GPtrArray *scalars = ir_list(ir), *variables = stmt_assigned_variables(ir, body);
    if (!variables->len)
        return scalars;
    FOR_EACH_STMT (stmt, body)
        if (list_has(variables, stmt_defined(stmt)))
            open_conditional(stmt);
    GHashTable *exposed = exposed_variables(ir, body);
    FOR_EACH (Variable, variable, variables) {
        Scalar *scalar = IR_NEW(ir, Scalar, .variable = variable, .role = ROLE_LAST, .updates = ir_list(ir));
        if (!g_hash_table_contains(exposed, variable)) {
            FOR_EACH_STMT (stmt, body)
                if (stmt_defined(stmt) == variable)
                    g_ptr_array_add(scalar->updates, stmt);
        } else if (!classify_block(scalar, body, expr_variable(variable)) || scalar->role == ROLE_LAST) {
            scalar->role = ROLE_CARRIED;
        }
        g_ptr_array_add(scalars, scalar);
    }
    FOR_EACH (Scalar, scalar, scalars)
        if (scalar->role == ROLE_RECORD)
            find_companions(ir, body, scalar, scalars);
    return scalars;
}

const Scalar *carried_scalar(const GPtrArray *scalars)
{
    FOR_EACH (Scalar, scalar, scalars)
        if (scalar->role == ROLE_CARRIED)
            return scalar;
    return NULL;
}

typedef struct {
    const Expr *element;
    Expr *running;
} Standin;

static Expr *stand_in(Expr *expr, void *context)
{
    const Standin *standin = context;
    return expr_equal(expr, standin->element) ? standin->running : expr;
}

/* Each statement that stores to an element gets a scalar in place of that one element; the scalar's role is the
 * array's. */
Scalar classify_elements(Ir *ir, const Stmt *body, const GPtrArray *accesses)
{
    const Expr *any = accesses->pdata[0];
    Standin standin = {NULL, expr_variable(variable_new(any->type, "element"))};
    /* The scalar would hide a subscript that reads the array itself. */
    FOR_EACH (Expr, access, accesses)
        FOR_EACH_PART (part, access)
            if (part != access && part->kind == EXPR_ACCESS &&
                g_ptr_array_find_with_equal_func((GPtrArray *)accesses, part, expr_equal, NULL))
                return (Scalar){.role = ROLE_CARRIED};
    Stmt *copy = stmt_duplicate(ir, body);
    FOR_EACH_STMT (stmt, copy) {
        const Stmt *store =
            stmt->kind == STMT_IF && !stmt_is_empty(stmt->body) ? stmt->body->statements->pdata[0] : stmt;
        standin.element = store->target;
        if (store->kind == STMT_ASSIGN &&
            g_ptr_array_find_with_equal_func((GPtrArray *)accesses, store->target, expr_equal, NULL))
            FOR_EACH_SLOT (slot, stmt)
                *slot = expr_rewrite(*slot, stand_in, &standin);
    }
    FOR_EACH_EXPR (expr, copy)
        if (expr->kind == EXPR_ACCESS &&
            g_ptr_array_find_with_equal_func((GPtrArray *)accesses, expr, expr_equal, NULL))
            return (Scalar){.role = ROLE_CARRIED};
    FOR_EACH (Scalar, scalar, classify_scalars(ir, copy))
        if (scalar->variable == standin.running->variable)
            return *scalar;
    return (Scalar){.role = ROLE_CARRIED};
}

const char *scalars_to_reduce(Ir *ir, Stmt *body)
{
    GPtrArray *names = ir_list(ir);
    Stmt *with_leave = stmt_duplicate(ir, body);
    FOR_EACH (Scalar, scalar, classify_scalars(ir, body)) {
        if (scalar->role != ROLE_CARRIED)
            continue;
        add_text(names, scalar->variable->name);
        FOR_EACH_STMT (stmt, with_leave)
            stmt->regroups |= stmt->kind == STMT_ASSIGN && stmt_defined(stmt) == scalar->variable;
    }
    return names->len && !carried_scalar(classify_scalars(ir, with_leave)) ? join_texts(ir, names, ", ") : NULL;
}
