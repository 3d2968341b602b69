/* Indices as sums of terms. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"

/* Factors and constants stay below this, so that their products fit. */
static const int64_t LARGEST = INT64_C(1) << 31;

static bool is_small_constant(const Expr *expr)
{
    return expr->kind == EXPR_INTEGER && expr->integer > -LARGEST && expr->integer <= LARGEST;
}

static bool add_atom(IndexSum *sum, Expr *atom, int64_t factor)
{
    int term = 0;
    while (term < sum->count && !expr_equal(sum->atoms[term], atom))
        term++;
    if (term == MAX_SUM_TERMS)
        return false;
    if (term == sum->count) {
        sum->atoms[sum->count] = atom;
        sum->factors[sum->count++] = 0;
    }
    sum->factors[term] += factor;
    return true;
}

static bool add_terms(IndexSum *sum, Expr *index, int64_t factor)
{
    if (factor <= -LARGEST || factor >= LARGEST)
        return false;
    if (is_small_constant(index))
        return !__builtin_add_overflow(sum->constant, factor * index->integer, &sum->constant);
    if (index->kind == EXPR_UNARY && index->op == OP_NEGATE)
        return add_terms(sum, index->operands[0], -factor);
    if (expr_is_binary(index, OP_ADD) || expr_is_binary(index, OP_SUBTRACT))
        return add_terms(sum, index->operands[0], factor) &&
               add_terms(sum, index->operands[1], index->op == OP_ADD ? factor : -factor);
    if (!expr_is_binary(index, OP_MULTIPLY))
        return add_atom(sum, index, factor);
    for (int side = 0; side < 2; side++)
        if (is_small_constant(index->operands[side]))
            return add_terms(sum, index->operands[!side], factor * index->operands[side]->integer);
    return add_atom(sum, expr_multiply(index_tidied(index->operands[0]), index_tidied(index->operands[1])), factor);
}

IndexSum index_sum(Expr *index)
{
    IndexSum all = {0};
    if (!add_terms(&all, index, 1))
        return (IndexSum){.count = 1, .atoms = {index}, .factors = {1}};
    IndexSum sum = {.constant = all.constant};
    for (int term = 0; term < all.count; term++)
        if (all.factors[term])
            add_atom(&sum, all.atoms[term], all.factors[term]);
    return sum;
}

int64_t index_sum_factor(const IndexSum *sum, const Variable *variable)
{
    for (int term = 0; term < sum->count; term++)
        if (expr_is_variable(sum->atoms[term], variable))
            return sum->factors[term];
    return 0;
}

Expr *index_tidied(Expr *index)
{
    Ir *ir = index->type->ir;
    IndexSum sum = index_sum(index);
    Expr *total = expr_index(ir, 0);
    for (int term = 0; term < sum.count; term++)
        if (sum.factors[term] > 0)
            total = expr_add(total, expr_multiply(expr_index(ir, sum.factors[term]), sum.atoms[term]));
    total = expr_plus(total, sum.constant);
    for (int term = 0; term < sum.count; term++)
        if (sum.factors[term] < 0)
            total = expr_subtract(total, expr_multiply(expr_index(ir, -sum.factors[term]), sum.atoms[term]));
    return total;
}

static Expr *tidy_access(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_ACCESS)
        return expr;
    Place place = place_of(expr);
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = index_tidied(place.subscripts[d].index);
    return expr_at(expr_access(expr->type, &place), expr->at);
}

void tidy_subscripts(Stmt *stmt)
{
    stmt_rewrite(stmt, tidy_access, NULL);
}
