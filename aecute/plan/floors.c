/* Finds a variable's floor by induction: it starts at or above it, and no assignment takes it below. */
#include "aecute/plan/floors.h"

#include "aecute/ir/walk.h"

enum { MAX_VARIABLES = 32, MAX_FLOOR = 1 << 30 };

typedef struct Assumed {
    const Variable *variable;
    int64_t floor;
    const struct Assumed *earlier;
} Assumed;

typedef struct {
    const Stmt *block;
    int variables; /* that have been looked into */
} Search;

static int64_t floor_of(Search *search, const Assumed *assumed, const Expr *value);

/* The least floor of what the statements of one kind give the variable; INT64_MAX if there are none. */
static int64_t floor_given(Search *search, const Assumed *assumed, const Variable *variable, bool by_declarations)
{
    int64_t least = INT64_MAX;
    FOR_EACH_STMT (stmt, search->block)
        if (stmt_defined(stmt) == variable && (stmt->kind == STMT_DECLARE) == by_declarations) {
            int64_t given = stmt->value && stmt->kind != STMT_FOR ? floor_of(search, assumed, stmt->value) : NO_FLOOR;
            least = MIN(least, given);
        }
    return least;
}

static int64_t floor_of_variable(Search *search, const Assumed *earlier, const Variable *variable)
{
    for (const Assumed *assumed = earlier; assumed; assumed = assumed->earlier)
        if (assumed->variable == variable)
            return assumed->floor;
    if (++search->variables > MAX_VARIABLES)
        return NO_FLOOR;
    Assumed assumed = {variable, NO_FLOOR, earlier};
    assumed.floor = floor_given(search, &assumed, variable, true);
    for (int round = 0; round < 2 && assumed.floor != INT64_MAX; round++) {
        int64_t assigned = floor_given(search, &assumed, variable, false);
        if (assigned >= assumed.floor)
            return assumed.floor;
        assumed.floor = assigned;
    }
    return NO_FLOOR;
}

static int64_t floor_by_parts(Search *search, const Assumed *assumed, const Expr *value)
{
    if (value->kind == EXPR_INTEGER)
        return value->integer;
    if (value->kind == EXPR_VARIABLE)
        return floor_of_variable(search, assumed, value->variable);
    if (value->kind == EXPR_CONVERT) {
        const Expr *operand = value->operands[0];
        bool keeps_value = type_is_integral(operand->type) && type_contains(value->type, operand->type);
        return keeps_value ? floor_of(search, assumed, operand) : NO_FLOOR;
    }
    bool adds = expr_is_binary(value, OP_ADD) && value->type->bytes >= 4, is_max = expr_is_binary(value, OP_MAX);
    if (!adds && !is_max && !expr_is_binary(value, OP_MIN) && value->kind != EXPR_SELECT)
        return NO_FLOOR;
    int64_t a = floor_of(search, assumed, value->operands[value->count - 2]);
    int64_t b = floor_of(search, assumed, value->operands[value->count - 1]);
    if (adds)
        return a == NO_FLOOR || b == NO_FLOOR ? NO_FLOOR : a + b;
    return is_max ? MAX(a, b) : MIN(a, b);
}

static int64_t floor_of(Search *search, const Assumed *assumed, const Expr *value)
{
    if (!value->type->is_signed)
        return 0;
    int64_t least = floor_by_parts(search, assumed, value);
    return least < -MAX_FLOOR ? NO_FLOOR : MIN(least, MAX_FLOOR);
}

int64_t floor_in(const Stmt *block, const Expr *value)
{
    return type_is_integral(value->type) ? floor_of(&(Search){block, 0}, NULL, value) : NO_FLOOR;
}
