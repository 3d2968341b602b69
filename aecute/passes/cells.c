/* Holds in scalars the places in memory that a stage uses at one fixed address. */
#include "aecute/passes/cells.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/lazy.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"
#include "aecute/passes/passes.h"

/* When a point of the block is reached: only if all the conditions up the chain hold, which are fixed during the
 * block; and always then, if it is `certain`. */
typedef struct Reach {
    const struct Reach *outer;
    Expr *condition;
    bool certain;
} Reach;

typedef struct {
    Expr *access;
    const Reach *reach;
    bool stores;
} Use;

typedef struct {
    Ir *ir;
    Effects *effects;
    GPtrArray *uses;   /* in the order of evaluation; those at a fixed address have it in outside terms */
    GHashTable *fixed; /* the set of the uses that are at a fixed address */
} Finder;

static const Reach *reach_if(const Finder *finder, const Reach *outer, Expr *condition)
{
    Expr *form = condition ? effects_outside_form(finder->effects, condition) : NULL;
    if (form && !expr_contains(form, EXPR_ACCESS) && !expr_contains(form, EXPR_CHECKED))
        return IR_NEW(finder->ir, Reach, outer, expr_speculated(form), outer->certain);
    return IR_NEW(finder->ir, Reach, outer, expr_bool(finder->ir, true), false);
}

static Expr *reach_condition(const Reach *reach)
{
    return reach->outer ? expr_and(reach_condition(reach->outer), reach->condition) : reach->condition;
}

static bool reach_implies(const Reach *reach, const Reach *other)
{
    for (; other; other = other->outer) {
        const Reach *link = reach;
        while (link && !expr_equal(link->condition, other->condition))
            link = link->outer;
        if (!link)
            return false;
    }
    return true;
}

static Expr *fixed_address(const Finder *finder, Expr *access)
{
    Expr *operands[1 + 3 * MAX_RANK];
    for (int i = 0; i < access->count; i++)
        if (!(operands[i] = effects_outside_form(finder->effects, access->operands[i])) || expr_may_trap(operands[i]))
            return NULL;
    Expr *form = expr_with_operands(access, operands);
    return form->operands[0]->kind == EXPR_VARIABLE ? form : NULL;
}

static void find_in_expr(Finder *finder, Expr *expr, const Reach *reach, bool stores)
{
    for (int i = 0; i < expr->count; i++) {
        Expr *guard = operand_guard(expr, i);
        if (!guard || expr_contains(expr->operands[i], EXPR_ACCESS))
            find_in_expr(finder, expr->operands[i], guard ? reach_if(finder, reach, guard) : reach, false);
    }
    if (expr->kind != EXPR_ACCESS)
        return;
    Expr *form = fixed_address(finder, expr);
    Use *use = IR_NEW(finder->ir, Use, form ? form : expr, reach, stores);
    g_ptr_array_add(finder->uses, use);
    if (form)
        g_hash_table_add(finder->fixed, use);
}

static void find_in_block(Finder *finder, const Stmt *block, const Reach *reach)
{
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt->kind == STMT_ANNOTATION) {
            FOR_EACH (Expr, argument, stmt->arguments)
                find_in_expr(finder, argument, reach, false);
            continue;
        }
        Expr *entered = stmt->value;
        if (stmt->kind == STMT_FOR)
            entered = expr_binary(stmt->compare, expr_convert(stmt->limit->type, stmt->value), stmt->limit);
        const Reach *inside = stmt->body ? reach_if(finder, reach, entered) : reach;
        FOR_EACH_SLOT (slot, stmt) {
            bool after_a_turn = slot == &stmt->step || slot == &stmt->stop;
            find_in_expr(finder, *slot, after_a_turn ? reach_if(finder, inside, NULL) : reach, slot == &stmt->target);
        }
        if (stmt->body)
            find_in_block(finder, stmt->body, inside);
        if (stmt->otherwise)
            find_in_block(finder, stmt->otherwise, reach_if(finder, reach, expr_not(entered)));
    }
}

static bool is_within_object(const Expr *access)
{
    Place place = place_of(access);
    for (int d = 0; d < place.rank; d++) {
        const Expr *index = place.subscripts[d].index, *extent = place.subscripts[d].extent;
        if (index->kind != EXPR_INTEGER || extent->kind != EXPR_INTEGER || index->integer < 0 ||
            (index->integer > 0 && index->integer >= extent->integer))
            return false;
    }
    return place.base->variable->storage == STORAGE_OBJECT;
}

/* Whether `access` is a plain member of the struct that `other` reaches into. */
static bool is_beside(const Expr *access, const Expr *other)
{
    Place a = place_of(access), b = place_of(other);
    return a.rank == 1 && b.rank >= 1 && a.members[1] && b.members[1] && expr_equal(a.base, b.base) &&
           a.subscripts[0].bytes == b.subscripts[0].bytes && expr_equal(a.subscripts[0].index, b.subscripts[0].index);
}

static bool exists_when_reached(const Finder *finder, const Use *use)
{
    if (use->reach->certain || is_within_object(use->access))
        return true;
    FOR_EACH (Use, other, finder->uses)
        if (other->reach->certain &&
            (expr_equal(use->access, other->access) || is_beside(use->access, other->access)) &&
            reach_implies(use->reach, other->reach))
            return true;
    return false;
}

/* A member such as `img->data` or `img->pitch`, without which nothing is known of what the block touches. */
static bool decides_addresses(const Finder *finder, const Expr *member)
{
    Place place = place_of(member);
    if (!place.members[place.rank] || member->type->bytes > (int)sizeof(int64_t) ||
        (member->type->kind != TYPE_INTEGER && member->type->kind != TYPE_POINTER))
        return false;
    if (member->type->kind == TYPE_POINTER)
        return true;
    FOR_EACH (Use, use, finder->uses)
        for (int i = 1; i < use->access->count; i++)
            FOR_EACH_PART (part, effects_expand(finder->effects, use->access->operands[i]))
                if (expr_equal(part, member))
                    return true;
    return false;
}

static bool all_exist(const Finder *finder, const GPtrArray *uses)
{
    FOR_EACH (Use, use, uses)
        if (!exists_when_reached(finder, use))
            return false;
    return true;
}

/* Such a place need not be loaded, so it need not exist either until it is stored to. */
static bool is_only_stored(const GPtrArray *uses)
{
    FOR_EACH (Use, use, uses)
        if (!use->stores)
            return false;
    return true;
}

Expr *peeked(const Expr *access)
{
    Ir *ir = access->type->ir;
    Place place = place_of(access);
    Expr *arguments[] = {expr_address(&place), expr_index(ir, access->type->bytes)};
    return expr_convert(access->type, expr_call(type_index(ir), "ae_peek", 2, arguments));
}

/* The uses of a place, or NULL if it cannot be held in a scalar. */
static GPtrArray *uses_of_cell(const Finder *finder, const Expr *access)
{
    GPtrArray *uses = ir_list(finder->ir);
    bool shared = false, written = false;
    FOR_EACH (Use, use, finder->uses) {
        if (g_hash_table_contains(finder->fixed, use) && expr_equal(use->access, access))
            g_ptr_array_add(uses, use);
        else if (effects_may_meet(finder->effects, use->access, access))
            shared = true;
        else
            continue;
        written |= use->stores;
    }
    /* One row of a table would become an array of its own, which overlaps the table's. */
    if (shared && (written || access->type->kind == TYPE_POINTER))
        return NULL;
    return all_exist(finder, uses) || is_only_stored(uses) || (!written && decides_addresses(finder, access)) ? uses
                                                                                                              : NULL;
}

/* The condition that one of the uses is reached: of all of them, or of the stores. NULL unless that is certain, if it
 * has to be. */
static Expr *any_reached(Ir *ir, const GPtrArray *uses, bool stores_only)
{
    GPtrArray *counted = ir_list(ir);
    Expr *condition = expr_bool(ir, false);
    FOR_EACH (Use, use, uses) {
        bool covered = stores_only && !use->stores;
        FOR_EACH (Reach, reach, counted)
            covered = covered || reach_implies(use->reach, reach);
        if (covered)
            continue;
        if (stores_only && !use->reach->certain)
            return NULL;
        g_ptr_array_add(counted, (Reach *)use->reach);
        condition = expr_or(condition, reach_condition(use->reach));
    }
    return condition;
}

static void note_stores(Stmt *block, const Variable *scalar, Expr *stored)
{
    Ir *ir = scalar->type->ir;
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_ASSIGN && stmt_defined(stmt) == scalar) {
            Stmt *both = stmt_as_block(ir, ir_copy(ir, stmt, sizeof *stmt));
            stmt_append(both, stmt_assign(stored, expr_bool(ir, true)));
            *stmt = *both;
        }
}

typedef struct {
    const Finder *finder;
    GHashTable *cells;
} Replacement;

static Expr *use_scalar(Expr *expr, void *context)
{
    const Replacement *replacement = context;
    Expr *form = expr->kind == EXPR_ACCESS ? fixed_address(replacement->finder, expr) : NULL;
    const Cell *cell = form ? g_hash_table_lookup(replacement->cells, form) : NULL;
    return cell ? expr_at(expr_variable(cell->scalar), expr->at) : expr;
}

/* Returns whether it found any. What they uncover, such as the members behind a hoisted pointer, is the next round's.
 */
static bool hoist_round(Ir *ir, Stmt *block, Stmt *before, Stmt *after, GPtrArray *cells)
{
    Finder finder = {ir, effects_of(ir, block, block), ir_list(ir), ir_table(ir)};
    find_in_block(&finder, block, &(Reach){NULL, expr_bool(ir, true), true});
    GHashTable *chosen = expr_table(ir), *flags = ir_table(ir);
    guint known = cells->len;
    FOR_EACH (Use, first, finder.uses) {
        if (!g_hash_table_contains(finder.fixed, first) || g_hash_table_contains(chosen, first->access))
            continue;
        GPtrArray *uses = uses_of_cell(&finder, first->access);
        g_hash_table_insert(chosen, first->access, NULL);
        if (!uses)
            continue;
        const Type *type = first->access->type;
        Expr *used = any_reached(ir, uses, false);
        Expr *load = expr_convert(type, expr_index(ir, 0));
        if (!is_only_stored(uses))
            load = expr_select(used, all_exist(&finder, uses) ? first->access : peeked(first->access), load);
        Expr *scalar = stmt_let(before, describe_expr(first->access), load), *stored = any_reached(ir, uses, true);
        if (!stored) {
            stored = stmt_let(before, ir_format(ir, "%s_stored", scalar->variable->name), expr_bool(ir, false));
            g_hash_table_insert(flags, scalar->variable, stored);
        }
        Cell *cell = IR_NEW(ir, Cell, first->access, scalar->variable, used, !expr_is_integer(stored, false));
        if (cell->written)
            stmt_append(after, stmt_if(stored, stmt_assign(first->access, scalar), NULL));
        g_hash_table_insert(chosen, first->access, cell);
        g_ptr_array_add(cells, cell);
    }
    stmt_rewrite(block, use_scalar, &(Replacement){&finder, chosen});
    FOR_EACH (Cell, cell, cells)
        if (g_hash_table_contains(flags, cell->scalar))
            note_stores(block, cell->scalar, g_hash_table_lookup(flags, cell->scalar));
    return cells->len > known;
}

GPtrArray *hoist_cells(Ir *ir, Stmt *block, Stmt *before, Stmt *after)
{
    GPtrArray *cells = ir_list(ir);
    while (hoist_round(ir, block, before, after, cells))
        simplify(ir, block, NULL, TRUST_TABLES);
    return cells;
}
