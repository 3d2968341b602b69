/* Keeps sums of small integers from widening their loop. The lanes stay 8 or 16 bits wide, and one instruction adds
 * neighbouring lanes, or their products, into the wider words of a register. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_block.h"
#include "backends/common/vector_widen.h"

bool can_pack_sums(const Blocking *blocking, int bytes)
{
    const VectorUnit *unit = blocking->costs.unit;
    int64_t turns = constant_turns(&blocking->costs, blocking->loop);
    if (!blocking->reductions || !blocking->reductions->partials->len || !has_avx2(unit) || blocking->is_short ||
        (turns >= 0 && turns < unit->bytes / bytes))
        return false;
    FOR_EACH (Stmt, merge, blocking->reductions->merge->statements) {
        const Expr *sum = merge->kind == STMT_ASSIGN ? merge->value : NULL;
        if (!sum || !expr_is_binary(sum, OP_ADD) || sum->type->kind != TYPE_INTEGER || sum->type->bytes < 4 ||
            sum->type->bytes > 8 / bytes)
            return false;
    }
    return true;
}

typedef struct {
    Variable *wide;
    int bytes; /* of a packed lane */
} Packer;

/* As an int, if that has the same value or the same low bits. */
static Expr *without_widening(Expr *term)
{
    while (term->kind == EXPR_CONVERT && term->operands[0]->type->kind == TYPE_INTEGER &&
           term->operands[0]->type->bytes >= 4)
        term = term->operands[0];
    bool is_widened = term->kind == EXPR_CONVERT && term->operands[0]->type->bytes < 4;
    return is_widened ? expr_convert(type_vector(type_integer(term->type->ir, 4, true)), term->operands[0]) : term;
}

static Expr *with_term(const Packer *packer, Expr *sums, Expr *mask, Expr *term)
{
    term = without_widening(term);
    Expr *factor = vector_splat(expr_integer(term->type->lane, 1));
    if (packer->bytes == 2 && expr_is_binary(term, OP_MULTIPLY)) {
        factor = without_widening(term->operands[1]);
        term = without_widening(term->operands[0]);
    }
    if (!vector_is_all(mask))
        term = expr_select(mask, term, vector_zero(term->type->lane));
    return vector_call(VECTOR_ADD_UP, sums->type, 1 + packer->bytes, (Expr *[]){sums, term, factor});
}

/* `sums`, with what `value` adds to the wide variable in the lanes of `mask`; NULL if it does anything else. */
static Expr *with_terms(const Packer *packer, Expr *sums, Expr *mask, Expr *value)
{
    Expr *const *operands = value->operands;
    if (!sums || expr_is_variable(value, packer->wide))
        return sums;
    if (value->kind == EXPR_SELECT && !expr_uses(operands[0], packer->wide))
        return with_terms(packer, with_terms(packer, sums, mask_and(mask, operands[0]), operands[1]),
                          mask_and(mask, expr_not(operands[0])), operands[2]);
    for (int side = 0; side < 2 && expr_is_binary(value, OP_ADD); side++)
        if (!expr_uses(operands[side], packer->wide))
            return with_terms(packer, with_term(packer, sums, mask, operands[side]), mask, operands[!side]);
    return NULL;
}

void pack_sums(const Blocking *blocking, Stmt *code)
{
    for (guint i = 0; i < blocking->unpacked->len; i++) {
        Packer packer = {blocking->unpacked->pdata[i], blocking->widest};
        Expr *sums = expr_variable(blocking->shares[0]->pdata[i]);
        FOR_EACH_STMT (stmt, code) {
            Expr *value = stmt_defined(stmt) == packer.wide
                              ? with_terms(&packer, sums, vector_all(blocking->ir), stmt->value)
                              : NULL;
            if (value)
                *stmt = *stmt_assign(sums, value);
        }
    }
}
