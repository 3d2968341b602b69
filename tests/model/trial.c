/* Runs properties, and makes up their expressions. */
#include "tests/model/trial.h"

#include "tests/model/arithmetic.h"

void check_property(Property *property, int trials, int least_share)
{
    trials *= g_strcmp0(g_getenv("AECUTE_TEST_ALL"), "1") == 0 ? 10 : 1;
    int verdicts = 0;
    for (int seed = 1; seed <= trials; seed++) {
        Ir *ir = ir_new();
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        verdicts += property(&(Trial){ir, seed, dice, ir_list(ir), ir_table(ir)});
        ir_free(ir);
    }
    assert_in_range(verdicts, trials / least_share, trials);
}

int roll(Trial *trial, int least, int most)
{
    return g_rand_int_range(trial->dice, least, most + 1);
}

Expr *new_variable(Trial *trial, const Type *type, const char *name)
{
    Variable *variable = variable_new(type, name);
    g_ptr_array_add(trial->variables, variable);
    return expr_variable(variable);
}

void set_value(Trial *trial, Variable *variable, int64_t value)
{
    g_hash_table_insert(trial->values, variable, ir_copy(trial->ir, &value, sizeof value));
}

static int64_t random_value(Trial *trial, const Type *type)
{
    static const int powers[] = {7, 8, 15, 16, 31, 32, 63};
    uint64_t edge = roll(trial, 0, 3) ? 0 : UINT64_C(1) << powers[roll(trial, 0, G_N_ELEMENTS(powers) - 1)];
    return cast_to(type, (int64_t)(edge + (edge ? roll(trial, -1, 1) : roll(trial, -4, 9))));
}

void roll_values(Trial *trial)
{
    FOR_EACH (Variable, variable, trial->variables)
        set_value(trial, variable, random_value(trial, variable->type));
}

static const Type *random_type(Trial *trial, int least_bytes)
{
    int bytes = 1 << roll(trial, 0, 3);
    return type_integer(trial->ir, MAX(bytes, least_bytes), roll(trial, 0, 1));
}

static Expr *node(ExprKind kind, const Type *type, Op op, Expr *first, Expr *second, Expr *third)
{
    return expr_node(
        (Expr){kind, type, .count = 1 + !!second + !!third, .operands = (Expr *[]){first, second, third}, .op = op});
}

static Expr *random_leaf(Trial *trial, const Type *type)
{
    if (!roll(trial, 0, 2))
        return expr_integer(type, random_value(trial, type));
    FOR_EACH (Variable, variable, trial->variables)
        if (variable->type == type && roll(trial, 0, 2))
            return expr_variable(variable);
    return new_variable(
        trial, type,
        ir_format(trial->ir, "%c%d_%u", type->is_signed ? 's' : 'u', 8 * type->bytes, trial->variables->len));
}

static Expr *random_of_type(Trial *trial, const Type *type, int depth);

static Expr *random_condition(Trial *trial, int depth)
{
    const Type *truth = type_bool(trial->ir);
    int choice = depth > 0 ? roll(trial, 0, 5) : 5;
    if (choice == 0)
        return node(EXPR_UNARY, truth, OP_NOT, random_condition(trial, depth - 1), NULL, NULL);
    const Type *type = random_type(trial, sizeof(int));
    Expr *operands[2];
    for (int i = 0; i < 2; i++)
        operands[i] = choice == 1 ? random_condition(trial, depth - 1) : random_of_type(trial, type, depth - 1);
    if (choice == 2)
        return node(EXPR_CONVERT, truth, 0, operands[0], NULL, NULL);
    Op op = choice == 1 ? roll(trial, OP_AND, OP_OR) : roll(trial, OP_LESS, OP_NOT_EQUAL);
    return node(EXPR_BINARY, truth, op, operands[0], operands[1], NULL);
}

static Expr *random_arithmetic(Trial *trial, const Type *type, int depth)
{
    Op op = roll(trial, 0, 2) ? roll(trial, OP_NEGATE, OP_BIT_XOR) : roll(trial, OP_ADD, OP_SUBTRACT);
    op = op == OP_NOT || (op == OP_FLOOR_DIVIDE && !type->is_signed) ? OP_DIVIDE : op;
    Expr *left = random_of_type(trial, type, depth - 1);
    if (op < OP_NOT)
        return node(EXPR_UNARY, type, op, left, NULL, NULL);
    Expr *right = op == OP_FLOOR_DIVIDE ? expr_integer(type, roll(trial, 1, 9))
                  : roll(trial, 0, 1)   ? expr_integer(type, random_value(trial, type))
                                        : random_of_type(trial, type, depth - 1);
    return node(EXPR_BINARY, type, op, left, right, NULL);
}

static Expr *random_of_type(Trial *trial, const Type *type, int depth)
{
    int choice = roll(trial, 0, 9);
    if (depth <= 0)
        return random_leaf(trial, type);
    if (choice == 0)
        return node(EXPR_CONVERT, type, 0, random_condition(trial, depth - 1), NULL, NULL);
    if (choice == 1) {
        Expr *condition = random_condition(trial, depth - 1), *then = random_of_type(trial, type, depth - 1);
        return node(EXPR_SELECT, type, 0, condition, then, random_of_type(trial, type, depth - 1));
    }
    if (choice > 3 && type->bytes >= (int)sizeof(int))
        return random_arithmetic(trial, type, depth);
    Expr *operand = random_of_type(trial, random_type(trial, 1), depth - 1);
    return operand->type == type ? operand : node(EXPR_CONVERT, type, 0, operand, NULL, NULL);
}

Expr *random_expression(Trial *trial, int depth)
{
    return random_of_type(trial, random_type(trial, sizeof(int)), depth);
}

Expr *folded(Expr *expr)
{
    if (!expr->count)
        return expr;
    Expr *first = folded(expr->operands[0]);
    if (expr->kind == EXPR_SELECT)
        return expr_select(first, folded(expr->operands[1]), folded(expr->operands[2]));
    if (expr->kind == EXPR_BINARY)
        return expr_binary(expr->op, first, folded(expr->operands[1]));
    return expr->kind == EXPR_UNARY ? expr_unary(expr->op, first) : expr_convert(expr->type, first);
}
