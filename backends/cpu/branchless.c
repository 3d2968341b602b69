/* Turns `c ? p->left : p->right` into a load whose subscript depends on `c`. */
#include "backends/cpu/branchless.h"

#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"

static Expr *choose_offset(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_SELECT || expr->type->lane || expr->operands[1]->kind != EXPR_ACCESS ||
        expr->operands[2]->kind != EXPR_ACCESS)
        return expr;
    Ir *ir = expr->type->ir;
    Expr *then = expr->operands[1], *otherwise = expr->operands[2];
    GHashTable *none = ir_table(ir);
    const Expr *distance =
        has_known_address(then, none) && has_known_address(otherwise, none) ? access_distance(otherwise, then) : NULL;
    Place place = place_of(otherwise);
    if (!distance || distance->integer % expr->type->bytes || place.rank == MAX_RANK)
        return expr;
    Expr *one = expr_index(ir, 1), *index = expr_multiply(expr_as_index(expr->operands[0]),
                                                          expr_index(ir, distance->integer / expr->type->bytes));
    place.subscripts[place.rank++] = (Subscript){index, one, expr_index(ir, 0), expr->type->bytes};
    place.members[place.rank] = NULL;
    return expr_access(expr->type, &place);
}

void choose_offsets(Stmt *code)
{
    stmt_rewrite(code, choose_offset, NULL);
}
