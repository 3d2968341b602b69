/* Pointers that take turns to hold the rows of a sweep: swapped, rotated, or picked by the parity of the row. */
#include "aecute/ir/walk.h"
#include "aecute/passes/polynomial.h"
#include "aecute/plan/sweep.h"

static bool is_pointer_value(const Variable *variable)
{
    return variable && variable->type->kind == TYPE_POINTER && variable->storage == STORAGE_VALUE;
}

static bool moves_pointer(const Stmt *stmt)
{
    return is_pointer_value(stmt_defined(stmt)) && stmt->value && stmt->value->kind == EXPR_VARIABLE;
}

static Variable *successor(const Sweep *sweep, const Variable *pointer)
{
    return g_hash_table_lookup(sweep->successors, pointer);
}

static bool add_successor(Sweep *sweep, Variable *pointer, Variable *next)
{
    if (!successor(sweep, pointer)) {
        g_ptr_array_add(sweep->swapped, pointer);
        g_hash_table_insert(sweep->successors, pointer, next);
    }
    return successor(sweep, pointer) == next;
}

/* 0 if the pointer does not soon get its value back. */
static int ring_size(const Sweep *sweep, const Variable *pointer)
{
    const Variable *next = successor(sweep, pointer);
    for (int size = 1; next && size <= FARTHEST_READ; size++, next = successor(sweep, next))
        if (next == pointer)
            return size;
    return 0;
}

/* The same as a block of `p = c ? x : y`, if both arms do nothing but give the same pointers values; else NULL. */
static Stmt *as_selections(Ir *ir, const Stmt *branch)
{
    GHashTable *otherwise = ir_table(ir), *changed = stmt_changed(ir, branch);
    FOR_EACH (Stmt, stmt, branch->otherwise->statements)
        if (!moves_pointer(stmt) || !g_hash_table_insert(otherwise, stmt_defined(stmt), stmt->value) ||
            expr_uses_any(stmt->value, changed))
            return NULL;
    Stmt *selections = stmt_block(ir);
    FOR_EACH (Stmt, stmt, branch->body->statements) {
        Expr *other = g_hash_table_lookup(otherwise, stmt_defined(stmt));
        if (!other || !moves_pointer(stmt) || expr_uses_any(stmt->value, changed))
            return NULL;
        g_hash_table_remove(otherwise, stmt_defined(stmt));
        stmt_append(selections, stmt_assign(stmt->target, expr_select(branch->value, stmt->value, other)));
    }
    return g_hash_table_size(otherwise) ? NULL : selections;
}

static void open_branches(Ir *ir, Stmt *prologue)
{
    Stmt *opened = stmt_block(ir);
    FOR_EACH (Stmt, stmt, prologue->statements) {
        const Stmt *selections = stmt->kind == STMT_IF ? as_selections(ir, stmt) : NULL;
        if (selections)
            stmt_extend(opened, selections);
        else
            stmt_append(opened, stmt);
    }
    prologue->statements = opened->statements;
}

static bool picks_pointer(Effects *effects, const Stmt *rows, const Stmt *stmt)
{
    const Expr *value = stmt->value;
    return is_pointer_value(stmt_defined(stmt)) && value && value->kind == EXPR_SELECT &&
           value->operands[1]->kind == EXPR_VARIABLE && value->operands[2]->kind == EXPR_VARIABLE &&
           expr_uses(effects_expand(effects, value->operands[0]), rows->variable);
}

/* Returns the pointer that is picked where the sweep's picker is false, or NULL. find_channels proves that the pickers
 * agree and alternate. */
static Expr *add_pick(Sweep *sweep, Effects *effects, const Stmt *rows, const Expr *pick)
{
    Expr *condition = effects_expand(effects, pick->operands[0]), *const *arms = pick->operands + 1;
    if (expr_may_trap(condition) ||
        expr_uses_any(expr_replace(condition, rows->variable, rows->value), effects->changed))
        return NULL;
    for (int arm = 0; arm < 2; arm++)
        if (expr_uses_any(arms[arm], effects->changed) ||
            !add_successor(sweep, arms[arm]->variable, arms[!arm]->variable))
            return NULL;
    sweep->picker = sweep->picker ? sweep->picker : condition;
    Expr *some_row = expr_index(sweep->ir, 2), *then = expr_replace(sweep->picker, rows->variable, some_row);
    bool is_opposite = !expr_equal(expr_replace(condition, rows->variable, some_row), then);
    condition = is_opposite ? expr_not(condition) : condition;
    if (!expr_equal(condition, sweep->picker))
        g_ptr_array_add(sweep->other_pickers, condition);
    return arms[!is_opposite];
}

/* Makes each pick a plain move, of a pointer that the rows name in no other way. */
static bool take_picks(Sweep *sweep, Effects *effects, const Stmt *rows)
{
    Stmt *others = stmt_block(sweep->ir);
    open_branches(sweep->ir, sweep->parts[PART_PROLOGUE]);
    /* Where a row begins with nothing else, its declarations have been moved into the cell. */
    FOR_EACH (Stmt, stmt, sweep->parts[PART_CELL]->statements)
        if (picks_pointer(effects, rows, stmt) && g_hash_table_contains(effects->definitions, stmt->variable)) {
            g_ptr_array_remove(sweep->parts[PART_CELL]->statements, stmt);
            stmt_append(sweep->parts[PART_PROLOGUE], stmt);
        }
    FOR_EACH (Stmt, stmt, sweep->parts[PART_PROLOGUE]->statements)
        if (!picks_pointer(effects, rows, stmt))
            stmt_append(others, stmt);
        else if (!(stmt->value = add_pick(sweep, effects, rows, stmt->value)))
            return false;
    stmt_extend(others, sweep->parts[PART_CELL]);
    stmt_extend(others, sweep->parts[PART_EPILOGUE]);
    FOR_EACH (Variable, pointer, sweep->swapped)
        if (stmt_reads(others, pointer))
            return false;
    return true;
}

/* Rewrites the parts in terms of what the pointers hold as the row begins. Returns what they hold as it ends, or NULL.
 */
static GHashTable *take_moves(Sweep *sweep)
{
    GHashTable *held = ir_table(sweep->ir);
    for (Part part = PART_PROLOGUE; part <= PART_EPILOGUE; part++)
        FOR_EACH (Stmt, stmt, sweep->parts[part]->statements) {
            if (part != PART_CELL && moves_pointer(stmt)) {
                g_hash_table_insert(held, stmt_defined(stmt), expr_substitute(stmt->value, held));
                g_ptr_array_remove(sweep->parts[part]->statements, stmt);
                continue;
            }
            FOR_EACH (Variable, variable, stmt_assigned_variables(sweep->ir, stmt))
                if (variable->type->kind == TYPE_POINTER)
                    return NULL;
            stmt_substitute(stmt, held);
        }
    return held;
}

static bool is_read(const Sweep *sweep, const Variable *variable)
{
    for (Part part = PART_PROLOGUE; part <= PART_EPILOGUE; part++)
        if (stmt_reads(sweep->parts[part], variable))
            return true;
    return false;
}

/* A picked pointer that outlives the rows keeps what the last of them picked. */
static bool keep_last_pick(Sweep *sweep, const Stmt *rows, Variable *pointer, Expr *picked)
{
    Variable *other = successor(sweep, picked->variable);
    if (!other || is_read(sweep, pointer))
        return false;
    Expr *picks_other = expr_replace(sweep->picker, rows->variable, expr_plus(rows->limit, -1));
    stmt_append(sweep->last_picks,
                stmt_assign(expr_variable(pointer), expr_select(picks_other, expr_variable(other), picked)));
    return true;
}

bool take_pointer_turns(Sweep *sweep, Effects *effects, const Stmt *rows)
{
    const GPtrArray *outer = stmt_assigned_variables(sweep->ir, rows);
    GHashTable *held = take_picks(sweep, effects, rows) ? take_moves(sweep) : NULL;
    if (!held)
        return false;
    FOR_EACH (Variable, pointer, outer) {
        Expr *next = g_hash_table_lookup(held, pointer);
        if (next && !(sweep->picker ? keep_last_pick(sweep, rows, pointer, next)
                                    : add_successor(sweep, pointer, next->variable)))
            return false;
    }
    FOR_EACH (Variable, pointer, sweep->swapped)
        if (ring_size(sweep, pointer) < 2)
            return false;
    return true;
}

int turns_of(const Sweep *sweep, const Expr *access)
{
    const Expr *base = access->operands[0];
    return base->kind == EXPR_VARIABLE && successor(sweep, base->variable) ? ring_size(sweep, base->variable) : 1;
}

static Expr *later_pointer(const Sweep *sweep, Variable *pointer, int rows)
{
    while (rows-- > 0)
        pointer = successor(sweep, pointer);
    return expr_variable(pointer);
}

Expr *after_turns(const Sweep *sweep, Expr *access, int rows)
{
    if (!rows || turns_of(sweep, access) == 1)
        return access;
    Place place = place_of(access);
    place.base = later_pointer(sweep, place.base->variable, rows);
    place.origin = 0;
    return expr_at(expr_access(access->type, &place), access->at);
}

/* Whether `turns` pointers have moved on by `turn`, which is not 0, when `row` begins. */
static Expr *is_turn(const Sweep *sweep, Expr *row, int turn, int turns)
{
    const Stmt *rows = sweep->loops[ROWS]->stmt;
    if (turns == 2)
        return sweep->picker ? sweep_at(sweep, sweep->picker, row, NULL) : is_odd_row(rows, row);
    Expr *done = expr_collected(expr_subtract(row, rows->value));
    return expr_binary(OP_EQUAL, expr_binary(OP_REMAINDER, done, expr_index(sweep->ir, turns)),
                       expr_index(sweep->ir, turn));
}

typedef struct {
    const Sweep *sweep;
    Expr *row;
} Moment;

static Expr *load_in_turn(Expr *expr, void *context)
{
    const Moment *moment = context;
    Expr *load = expr;
    int turns = expr->kind == EXPR_ACCESS ? turns_of(moment->sweep, expr) : 1;
    for (int turn = 1; turn < turns; turn++)
        load =
            expr_select(is_turn(moment->sweep, moment->row, turn, turns), after_turns(moment->sweep, expr, turn), load);
    return load;
}

void resolve_turns(const Sweep *sweep, Stmt *part, Expr *row, GPtrArray *unstored)
{
    FOR_EACH_STMT (stmt, part) {
        Expr *target = stmt->target;
        int turns = target && target->kind == EXPR_ACCESS ? turns_of(sweep, target) : 1;
        FOR_EACH_SLOT (slot, stmt)
            if (slot != &stmt->target || turns == 1)
                *slot = expr_rewrite(*slot, load_in_turn, &(Moment){sweep, row});
        Expr *value = stmt->value;
        for (int turn = 1; turn < turns; turn++) {
            Expr *other = after_turns(sweep, target, turn);
            if (list_has(unstored, GINT_TO_POINTER(target->layout->origin)))
                g_ptr_array_add(unstored, GINT_TO_POINTER(other->layout->origin));
            *stmt = *stmt_if(is_turn(sweep, row, turn, turns), stmt_assign(other, value),
                             ir_copy(sweep->ir, stmt, sizeof *stmt));
        }
    }
}

Stmt *final_turns(const Sweep *sweep)
{
    Stmt *all = stmt_block(sweep->ir), *assignments = stmt_block(sweep->ir);
    Expr *end = sweep->end[ROWS];
    stmt_append(all, stmt_if(is_odd_row(sweep->loops[ROWS]->stmt, end), sweep->toggles, NULL));
    stmt_extend(all, sweep->last_picks);
    for (guint i = 0; !sweep->picker && i < sweep->swapped->len; i++) {
        Variable *pointer = sweep->swapped->pdata[i];
        Expr *value = expr_variable(pointer);
        for (int turn = 1, turns = ring_size(sweep, pointer); turn < turns; turn++)
            value = expr_select(is_turn(sweep, end, turn, turns), later_pointer(sweep, pointer, turn), value);
        stmt_append(assignments, stmt_assign(expr_variable(pointer), stmt_let(all, pointer->name, value)));
    }
    stmt_extend(all, assignments);
    return stmt_if(expr_binary(OP_LESS, sweep->first[ROWS], end), all, NULL);
}
