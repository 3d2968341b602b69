/* Lowers unary and binary operators, and assignments. */
#include "frontend/lowering.h"

static Op binary_op(int op)
{
    static const Op ops[] = {
        [CXBinaryOperator_Mul] = OP_MULTIPLY,    [CXBinaryOperator_MulAssign] = OP_MULTIPLY,
        [CXBinaryOperator_Div] = OP_DIVIDE,      [CXBinaryOperator_DivAssign] = OP_DIVIDE,
        [CXBinaryOperator_Rem] = OP_REMAINDER,   [CXBinaryOperator_RemAssign] = OP_REMAINDER,
        [CXBinaryOperator_Add] = OP_ADD,         [CXBinaryOperator_AddAssign] = OP_ADD,
        [CXBinaryOperator_Sub] = OP_SUBTRACT,    [CXBinaryOperator_SubAssign] = OP_SUBTRACT,
        [CXBinaryOperator_Shl] = OP_SHIFT_LEFT,  [CXBinaryOperator_ShlAssign] = OP_SHIFT_LEFT,
        [CXBinaryOperator_Shr] = OP_SHIFT_RIGHT, [CXBinaryOperator_ShrAssign] = OP_SHIFT_RIGHT,
        [CXBinaryOperator_And] = OP_BIT_AND,     [CXBinaryOperator_AndAssign] = OP_BIT_AND,
        [CXBinaryOperator_Xor] = OP_BIT_XOR,     [CXBinaryOperator_XorAssign] = OP_BIT_XOR,
        [CXBinaryOperator_Or] = OP_BIT_OR,       [CXBinaryOperator_OrAssign] = OP_BIT_OR,
        [CXBinaryOperator_LT] = OP_LESS,         [CXBinaryOperator_GT] = OP_GREATER,
        [CXBinaryOperator_LE] = OP_LESS_EQUAL,   [CXBinaryOperator_GE] = OP_GREATER_EQUAL,
        [CXBinaryOperator_EQ] = OP_EQUAL,        [CXBinaryOperator_NE] = OP_NOT_EQUAL,
    };
    return ops[op];
}

/* `pointer` is the node that gave `address`. */
static Expr *offset_pointer(Lowering *l, const Node *pointer, Expr *address, Op op, Expr *offset)
{
    Subscript element = subscript_over(l, pointer->type->inner, pointer);
    element.extent = parameter_extent(l, pointer);
    offset = expr_as_index(offset);
    Expr *moved = pointer_plus(address, element, op == OP_SUBTRACT ? expr_unary(OP_NEGATE, offset) : offset);
    return expr_at(moved, node_position(pointer));
}

/* A complex operand beside a real one is used twice. */
static Expr *operate(Lowering *l, Op op, Expr *left, Expr *right)
{
    if ((left->type->kind == TYPE_COMPLEX) != (right->type->kind == TYPE_COMPLEX)) {
        left = shared(l, "left", left);
        right = shared(l, "right", right);
    }
    return arithmetic(op, left, right);
}

Expr *lower_binary(Lowering *l, const Node *node)
{
    const Node *left = node->children[0], *right = node->children[1];
    if (node->op == CXBinaryOperator_Comma) {
        lower_effects(l, left);
        return lower_value(l, right);
    }
    Op op = binary_op(node->op);
    Expr *values[2];
    lower_values(l, 2, node->children, values);
    if (node->type->kind == C_POINTER) {
        bool is_reversed = left->type->kind != C_POINTER;
        return offset_pointer(l, node->children[is_reversed], values[is_reversed], op, values[!is_reversed]);
    }
    Expr *result = op == OP_SUBTRACT && left->type->kind == C_POINTER
                       ? pointer_distance(values[0], values[1], subscript_over(l, left->type->inner, left))
                       : operate(l, op, values[0], values[1]);
    return converted(node->type->scalar, result);
}

Expr *lower_unary(Lowering *l, const Node *node)
{
    const Node *operand = node->children[0];
    if (node->op == CXUnaryOperator_AddrOf) {
        if (operand->type->kind == C_FUNCTION)
            return refuse_expression(l, operand);
        return location_address(l, lower_location(l, operand));
    }
    Expr *value = lower_value(l, operand);
    switch (node->op) {
    case CXUnaryOperator_Minus:
        return expr_unary(OP_NEGATE, value);
    case CXUnaryOperator_Not:
        if (value->type->kind == TYPE_COMPLEX)
            return math_call(value->type, "conj", 1, &value);
        return expr_unary(OP_COMPLEMENT, value);
    case CXUnaryOperator_LNot:
        return converted(node->type->scalar, expr_not(truth_of(value)));
    case CXUnaryOperator_Real:
        return real_part(value);
    case CXUnaryOperator_Imag:
        return imaginary_part(value);
    default:
        return value;
    }
}

/* The left operand of a compound assignment, as it takes part. clang has converted the right one to the common type,
 * unless this is a shift; a complex one stays complex and a real one real. */
static Expr *left_operand(Op op, Expr *old, const Expr *right)
{
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)
        return promoted(old);
    const Type *common = complex_part_type(right->type);
    if (old->type->kind != TYPE_COMPLEX)
        return converted(common, old);
    Ir *ir = common->ir;
    const char *spelling = ir_format(ir, "%s _Complex", common->spelling);
    return common->kind == TYPE_FLOAT ? converted(type_scalar(ir, TYPE_COMPLEX, 2 * common->bytes, true, spelling), old)
                                      : old;
}

static Expr *updated(Lowering *l, const Node *target, Op op, Expr *old, Expr *right)
{
    if (target->type->kind == C_POINTER)
        return offset_pointer(l, target, old, op, right);
    return operate(l, op, left_operand(op, old, right), right);
}

static Expr *stored(Lowering *l, Location target, Expr *value, bool is_used)
{
    value = converted(target.type->scalar, value);
    if (is_used && !target.variable && !target.width)
        value = shared(l, "value", value);
    store(l, target, value);
    return target.variable || (is_used && target.width) ? load(l, target) : value;
}

static Expr *lower_increment(Lowering *l, const Node *node, bool is_used)
{
    bool is_postfix = node->op == CXUnaryOperator_PostInc || node->op == CXUnaryOperator_PostDec;
    Op op = node->op == CXUnaryOperator_PostInc || node->op == CXUnaryOperator_PreInc ? OP_ADD : OP_SUBTRACT;
    const Node *operand = node->children[0];
    Location target = lower_location(l, operand);
    Expr *old = load(l, target), *one = expr_index(l->ir, 1);
    if (operand->type->kind != C_POINTER)
        one = expr_convert(complex_part_type(promoted(old)->type), one);
    if (!is_postfix || !is_used)
        return stored(l, target, updated(l, operand, op, old, one), is_used);
    const Variable *variable = old->kind == EXPR_VARIABLE ? old->variable : NULL;
    Expr *before = emit_let(l, variable ? variable->name : "before", old);
    before->variable->element = variable ? variable->element : NULL;
    store(l, target, updated(l, operand, op, variable ? old : before, one));
    return before;
}

Expr *lower_write(Lowering *l, const Node *node, bool is_used)
{
    if (node->kind == CXCursor_UnaryOperator)
        return lower_increment(l, node, is_used);
    Expr *value = lower_value(l, node->children[1]);
    guint mark = block_mark(l);
    Location target = lower_location(l, node->children[0]);
    value = value_as_of(l, value, mark);
    if (node->kind == CXCursor_CompoundAssignOperator)
        value = updated(l, node->children[0], binary_op(node->op), load(l, target), value);
    return stored(l, target, value, is_used);
}

/* The two are the same object or do not overlap (C11 6.5.16.1), but a store may change where either is found. */
Location lower_struct_assignment(Lowering *l, const Node *node)
{
    Location source = location_pinned(l, lower_location(l, node->children[1]));
    Location target = location_pinned(l, lower_location(l, node->children[0]));
    copy_object(l, target, &source);
    return target;
}
