/* Finds the pitches in flat subscripts, and takes the subscripts apart along them. */
#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/indices.h"
#include "aecute/passes/polynomial.h"

#include <stdlib.h>

/* A smaller constant factor is a stride or a channel count, which the model handles as it stands. */
enum { LEAST_CONSTANT_PITCH = 8 };
/* In elements, such as the colours of a pixel. */
enum { MAX_DIAGONAL_STEP = 4 };

/* One declared subscript of an array, over all the accesses to it. */
typedef struct {
    Ring *ring;
    GPtrArray *remainders; /* Polynomial: for each access, what the pitches so far have left */
    GPtrArray *pitches;    /* Polynomial, outermost first */
    GPtrArray *quotients;  /* for each pitch, a list like `remainders` */
} Column;

typedef struct {
    Ir *ir;
    const IndexRules *rules;
    Effects *effects;
    GHashTable *counters;
    GHashTable *replacements; /* access to access */
} Splitter;

static bool moves(const Splitter *splitter, Expr *leaf)
{
    return expr_uses_any(leaf, splitter->counters) || expr_uses_any(leaf, splitter->effects->changed) ||
           (expr_contains(leaf, EXPR_ACCESS) &&
            !(splitter->rules->loads_fixed && effects_is_stable(splitter->effects, leaf)));
}

static int moving_leaves(const Splitter *splitter, const Ring *ring, const Term *term, int *which)
{
    int count = 0;
    for (int i = 0; i < term->degree; i++)
        if (moves(splitter, ring->leaves->pdata[term->leaves[i]])) {
            *which = term->leaves[i];
            count++;
        }
    return count;
}

/* What multiplies the moving `leaf`. */
static const Polynomial *factor_of(const Splitter *splitter, const Polynomial *index, int leaf)
{
    const Polynomial *factor = polynomial_constant(index->ring, 0);
    for (int i = 0, which = 0; i < index->count; i++) {
        Term rest;
        if (moving_leaves(splitter, index->ring, &index->terms[i], &which) == 1 && which == leaf &&
            term_divide(&index->terms[i], &(Term){1, 1, {leaf}}, &rest))
            factor = polynomial_add(factor, 1, polynomial_term(index->ring, rest));
    }
    return factor;
}

static int variable_terms(const Polynomial *polynomial)
{
    return polynomial->count - (polynomial->count && polynomial->terms[polynomial->count - 1].degree == 0);
}

/* Higher degree first, then fewer terms, then the larger constant. */
static const Polynomial *better_pitch(const Polynomial *a, const Polynomial *b)
{
    if (a->terms[0].degree != b->terms[0].degree)
        return a->terms[0].degree > b->terms[0].degree ? a : b;
    /* The two diagonals step by n + 1 and n - 1, in rows of n. */
    const Polynomial *difference = polynomial_add(a, -1, b);
    if (a->terms[0].degree && difference && difference->count == 1 && !variable_terms(difference) &&
        ABS(difference->terms[0].coefficient) == 2)
        return polynomial_add(b, difference->terms[0].coefficient / 2, polynomial_constant(b->ring, 1));
    if (a->count != b->count)
        return a->count < b->count ? a : b;
    return a->terms[0].coefficient >= b->terms[0].coefficient ? a : b;
}

/* Whether a step of so many elements is whole rows, but for the few columns of a diagonal. */
static bool is_nearly(int64_t step, int64_t whole_rows)
{
    return ABS(step - whole_rows) <= ABS(whole_rows) / LEAST_CONSTANT_PITCH;
}

static int count_of(const GArray *steps, int64_t step)
{
    int count = 0;
    for (guint i = 0; i < steps->len; i++)
        count += g_array_index(steps, int64_t, i) == step;
    return count;
}

/* A diagonal's step is nearly a row's, which is the commoner. The two diagonals alone step by n + 1 and n - 1. */
static int64_t constant_pitch(const GArray *steps, int64_t largest)
{
    int64_t pitch = largest;
    for (int64_t step = largest - 1; step >= largest - MAX_DIAGONAL_STEP && is_nearly(largest, step); step--)
        if (count_of(steps, step) >= count_of(steps, pitch))
            pitch = step;
    return pitch == largest - 2 && !count_of(steps, largest - 1) && count_of(steps, 1) ? largest - 1 : pitch;
}

static const Polynomial *next_pitch(const Splitter *splitter, const Column *column)
{
    const Polynomial *best = NULL;
    int64_t least_step = INT64_MAX;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(int64_t));
    FOR_EACH (const Polynomial, index, column->remainders)
        for (int i = 0, leaf = 0; i < index->count; i++) {
            if (moving_leaves(splitter, column->ring, &index->terms[i], &leaf) != 1)
                continue;
            const Polynomial *factor = factor_of(splitter, index, leaf);
            int64_t content = factor->terms[0].degree ? polynomial_content(factor, 0) : 1;
            factor = polynomial_divide(factor, factor->terms[0].coefficient < 0 ? -content : content);
            if (!factor->terms[0].degree) {
                least_step = MIN(least_step, factor->terms[0].coefficient);
                g_array_append_vals(steps, &factor->terms[0].coefficient, 1);
            }
            best = best ? better_pitch(best, factor) : factor;
        }
    if (!best || best->terms[0].degree)
        return best;
    int64_t pitch = constant_pitch(steps, best->terms[0].coefficient);
    return pitch / least_step < LEAST_CONSTANT_PITCH ? NULL : polynomial_constant(column->ring, pitch);
}

static bool shares_a_leaf(const Term *a, const Term *b)
{
    for (int i = 0; i < a->degree; i++)
        for (int j = 0; j < b->degree; j++)
            if (a->leaves[i] == b->leaves[j])
                return true;
    return false;
}

/* A check stands in a sum as a leaf of its own, whose value is 0. */
static bool is_only_a_check(const Ring *ring, const Term *term)
{
    const Expr *leaf = term->degree == 1 ? ring->leaves->pdata[term->leaves[0]] : NULL;
    return leaf && leaf->kind == EXPR_CHECKED && expr_is_integer(leaf->operands[0], 0);
}

/* Taking every leaf to be positive. Multiples of an inner pitch outweigh the other terms. */
static bool is_negative(const Polynomial *remainder, const Polynomial *pitch, bool despite_constant)
{
    bool has_rows = false;
    for (int i = 0; pitch->terms[0].degree > 1 && i < remainder->count; i++)
        has_rows = has_rows || shares_a_leaf(&remainder->terms[i], &pitch->terms[0]);
    bool has_value = false;
    for (int i = 0; i < remainder->count; i++) {
        const Term *term = &remainder->terms[i];
        if (is_only_a_check(remainder->ring, term) || (despite_constant && !term->degree && term->coefficient > 0))
            continue;
        if (term->coefficient > 0 && (!has_rows || shares_a_leaf(term, &pitch->terms[0])))
            return false;
        has_value = true;
    }
    return has_value;
}

/* Returns the quotient, and leaves the remainder in `index`. Any split is exact; this one tries to keep the remainder
 * between 0 and the pitch. */
static const Polynomial *divide(const Splitter *splitter, const Polynomial **index, const Polynomial *pitch)
{
    Ring *ring = pitch->ring;
    const Polynomial *quotient = polynomial_constant(ring, 0);
    bool took_a_row = false;
    for (int i = 0, which = 0; i < (*index)->count; i++) {
        const Term *term = &(*index)->terms[i];
        Term part;
        bool is_multiple = term_divide(term, &pitch->terms[0], &part);
        if (!is_multiple) {
            if (pitch->terms[0].degree)
                continue;
            int64_t width = pitch->terms[0].coefficient;
            part = *term;
            part.coefficient = (term->coefficient + (term->coefficient < 0 ? -width : width) / 2) / width;
            if (term->degree && ABS(term->coefficient - part.coefficient * width) >
                                    MIN(width / LEAST_CONSTANT_PITCH, MAX_DIAGONAL_STEP))
                continue;
        }
        const Polynomial *share = polynomial_term(ring, part);
        const Polynomial *rest = polynomial_add(*index, -1, polynomial_multiply(share, pitch));
        const Polynomial *more = polynomial_add(quotient, 1, share);
        if (!rest || !more || !share->count ||
            (is_multiple && term->degree && !moving_leaves(splitter, ring, term, &which) &&
             variable_terms(rest) >= variable_terms(*index)))
            continue;
        took_a_row |= term->degree && !part.degree && part.coefficient == 1;
        *index = rest;
        quotient = more;
        i = term->degree ? -1 : rest->count;
    }
    /* `i * n + n - 1 - j` lies in row i, and so does `i * n + n + 1 - j` where j starts at 2. */
    const Polynomial *raised = polynomial_add(*index, 1, pitch);
    if (!is_negative(*index, pitch, took_a_row) || !raised)
        return quotient;
    *index = raised;
    return polynomial_add(quotient, -1, polynomial_constant(ring, 1));
}

static void split_column(const Splitter *splitter, Column *column, int most_pitches)
{
    const Polynomial *pitch;
    while ((int)column->pitches->len < most_pitches && (pitch = next_pitch(splitter, column))) {
        FOR_EACH (const Polynomial, earlier, column->pitches)
            if (polynomial_equal(polynomial_divide(earlier, polynomial_content(earlier, 0)), pitch) ||
                polynomial_equal(earlier, pitch))
                return;
        GPtrArray *quotients = ir_list(splitter->ir);
        int64_t content = 0;
        for (guint i = 0; i < column->remainders->len; i++) {
            const Polynomial *quotient = divide(splitter, (const Polynomial **)&column->remainders->pdata[i], pitch);
            content = polynomial_content(quotient, content);
            g_ptr_array_add(quotients, (void *)quotient);
        }
        /* `(y * w + x) * 3` has rows of 3 * w. */
        const Polynomial *whole = content ? polynomial_add(polynomial_constant(column->ring, 0), content, pitch) : NULL;
        for (guint i = 0; whole && i < quotients->len; i++)
            quotients->pdata[i] = (void *)polynomial_divide(quotients->pdata[i], content);
        g_ptr_array_add(column->pitches, (void *)(whole ? whole : pitch));
        g_ptr_array_add(column->quotients, quotients);
    }
}

static void append_subscripts(Place *place, const Subscript *flat, const Column *column, guint access)
{
    Expr *unknown = expr_index(column->ring->ir, 0);
    for (guint p = 0; p < column->pitches->len; p++) {
        const GPtrArray *quotients = column->quotients->pdata[p];
        Expr *pitch = expr_multiply(flat->pitch, polynomial_expr(column->pitches->pdata[p]));
        place->subscripts[place->rank++] =
            (Subscript){polynomial_expr(quotients->pdata[access]), pitch, unknown, flat->bytes};
        place->members[place->rank] = NULL;
    }
    place->subscripts[place->rank++] = (Subscript){polynomial_expr(column->remainders->pdata[access]), flat->pitch,
                                                   column->pitches->len ? unknown : flat->extent, flat->bytes};
}

/* For each of the array's accesses, records the operands and layout that it is to have. */
static void split_array(Splitter *splitter, const GPtrArray *accesses)
{
    Ir *ir = splitter->ir;
    int rank = place_of(accesses->pdata[0]).rank, spare = MAX_RANK - 1 - rank;
    Column columns[MAX_RANK];
    for (int d = 0; d < rank; d++) {
        Column *column = &columns[d];
        *column = (Column){ring_new(ir), ir_list(ir), ir_list(ir), ir_list(ir)};
        FOR_EACH (Expr, access, accesses)
            g_ptr_array_add(column->remainders,
                            (void *)polynomial_of(column->ring, place_of(access).subscripts[d].index));
        split_column(splitter, column, spare);
        spare -= (int)column->pitches->len;
    }
    for (guint i = 0; spare < MAX_RANK - 1 - rank && i < accesses->len; i++) {
        const Expr *access = accesses->pdata[i];
        Place flat = place_of(access), split = flat;
        split.rank = 0;
        for (int d = 0; d < rank; d++) {
            append_subscripts(&split, &flat.subscripts[d], &columns[d], i);
            split.members[split.rank] = flat.members[d + 1];
        }
        g_hash_table_insert(splitter->replacements, (void *)access,
                            expr_at(expr_access(access->type, &split), access->at));
    }
}

/* From the outside in, since the table knows each access as it was. */
static Expr *replace_accesses(const Splitter *splitter, Expr *expr)
{
    const Expr *split = expr->kind == EXPR_ACCESS ? g_hash_table_lookup(splitter->replacements, expr) : NULL;
    if (split) {
        Place place = place_of(split);
        place.origin = expr->layout->origin;
        expr = expr_at(expr_access(expr->type, &place), expr->at);
    }
    Expr *operands[expr->count + 1];
    for (int i = 0; i < expr->count; i++)
        operands[i] = replace_accesses(splitter, expr->operands[i]);
    return expr_with_operands(expr, operands);
}

/* `i * n - i * (i + 1) / 2 + j` is no row i of pitch n. */
static bool is_packed_triangle(const Splitter *splitter, Expr *access)
{
    FOR_EACH_PART (half, effects_expand(splitter->effects, access)) {
        const Expr *product =
            expr_is_binary(half, OP_DIVIDE) || expr_is_binary(half, OP_SHIFT_RIGHT) ? half->operands[0] : NULL;
        if (product && expr_is_binary(product, OP_MULTIPLY) && moves(splitter, product->operands[0]) &&
            moves(splitter, product->operands[1]))
            return true;
    }
    return false;
}

static bool stays_whole(const Splitter *splitter, const Expr *shape, const GPtrArray *accesses)
{
    /* Nothing tests the rows of a local array against their pitch. */
    if (shape->type->kind == TYPE_POINTER || effects_local_targets(splitter->effects, shape))
        return true;
    bool checked = false;
    FOR_EACH (Expr, access, accesses) {
        if (splitter->rules->whole && list_has(splitter->rules->whole, GINT_TO_POINTER(access->layout->origin)))
            return true;
        if (is_packed_triangle(splitter, access))
            return true;
        checked = checked || expr_contains(access, EXPR_CHECKED);
    }
    /* A check bounds the subscript as a whole, and rows matter only to what is written. */
    FOR_EACH (Expr, store, splitter->effects->stores)
        checked = checked && !effects_may_meet(splitter->effects, store, shape);
    return checked;
}

GHashTable *split_subscripts(Ir *ir, Stmt *block, const IndexRules *rules)
{
    Splitter splitter = {ir, rules, effects_of(ir, block, block), ir_table(ir), expr_table(ir)};
    if (rules->counters)
        FOR_EACH (Variable, counter, rules->counters)
            g_hash_table_add(splitter.counters, counter);
    GHashTable *by_shape = expr_table(ir), *old_shapes = expr_table(ir);
    GPtrArray *shapes = ir_list(ir);
    FOR_EACH_EXPR (access, block) {
        if (access->kind != EXPR_ACCESS)
            continue;
        Expr *shape = access_shape(access);
        if (!g_hash_table_contains(by_shape, shape)) {
            g_hash_table_insert(by_shape, shape, ir_list(ir));
            g_ptr_array_add(shapes, shape);
        }
        g_ptr_array_add(g_hash_table_lookup(by_shape, shape), access);
    }
    FOR_EACH (Expr, shape, shapes) {
        const GPtrArray *accesses = g_hash_table_lookup(by_shape, shape);
        if (!stays_whole(&splitter, shape, accesses))
            split_array(&splitter, accesses);
        const Expr *split = g_hash_table_lookup(splitter.replacements, accesses->pdata[0]);
        if (split)
            g_hash_table_insert(old_shapes, access_shape(split), shape);
    }
    FOR_EACH_STMT (stmt, block)
        FOR_EACH_SLOT (slot, stmt)
            *slot = replace_accesses(&splitter, *slot);
    return old_shapes;
}
