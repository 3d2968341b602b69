/* Replaces each load that lies between two overlapping ones by a shuffle of those. */
#include "aecute/ir/walk.h"
#include "backends/common/vector_tidy.h"

/* Narrower lanes have no shuffle of two vectors that is as quick as a load. */
enum { LINE_BYTES = 64, NARROWEST_LANE = 4 };

typedef struct {
    Stmt *declaration;
    int64_t at; /* in bytes from the first of its row */
} Load;

/* The place that a statement loads a whole line's worth from; or NULL. */
static Expr *loaded_place(const Stmt *stmt, int lanes)
{
    const Expr *load = stmt->kind == STMT_DECLARE ? stmt->value : NULL;
    if (!load || vector_op(load) != VECTOR_LOAD || !vector_is_all(load->operands[0]))
        return NULL;
    int bytes = load->operands[1]->type->bytes;
    bool is_line = bytes >= NARROWEST_LANE && bytes * lanes == LINE_BYTES && expr_is_integer(load->operands[2], bytes);
    return is_line && load->type->lane == load->operands[1]->type && !expr_contains(load, EXPR_CHECKED)
               ? load->operands[1]
               : NULL;
}

static bool disturbs(Ir *ir, const Stmt *stmt, const Expr *place)
{
    FOR_EACH_STMT (inner, stmt)
        if (vector_stored(inner) && reads_what_is_stored(place, vector_stored(inner)))
            return true;
    return expr_uses_any(place, stmt_changed(ir, stmt));
}

static bool is_assigned(const Stmt *block, const Variable *variable)
{
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_ASSIGN && stmt_defined(stmt) == variable)
            return true;
    return false;
}

static int compare_loads(const void *a, const void *b)
{
    int64_t left = (*(const Load *const *)a)->at, right = (*(const Load *const *)b)->at;
    return (left > right) - (left < right);
}

/* From left to right: the loads from the row of the statement at `first` that could as well stand there. */
static GPtrArray *loads_of_row(Ir *ir, const Stmt *block, guint first, int lanes, GHashTable *seen)
{
    GPtrArray *row = ir_list(ir);
    const Expr *origin = loaded_place(block->statements->pdata[first], lanes);
    for (guint i = first; origin && i < block->statements->len; i++) {
        Stmt *stmt = block->statements->pdata[i];
        const Expr *place = loaded_place(stmt, lanes);
        const Expr *distance = place && place->type == origin->type ? access_distance(origin, place) : NULL;
        if (distance && distance->integer % place->type->bytes == 0 && !is_assigned(block, stmt->variable) &&
            g_hash_table_add(seen, stmt))
            g_ptr_array_add(row, IR_NEW(ir, Load, stmt, distance->integer));
        else if (!place && disturbs(ir, stmt, origin))
            break;
    }
    g_ptr_array_sort(row, compare_loads);
    return row;
}

static Expr *shuffled(const Load *load, const Load *left, const Load *right, int lanes)
{
    const Type *type = load->declaration->value->type;
    int64_t bytes = LINE_BYTES / lanes, shift = (load->at - left->at) / bytes, gap = (right->at - left->at) / bytes;
    Expr *operands[2 + LINE_BYTES / NARROWEST_LANE] = {expr_variable(left->declaration->variable),
                                                       expr_variable(right->declaration->variable)};
    for (int lane = 0; lane < lanes; lane++)
        operands[2 + lane] = expr_index(type->ir, lane + shift < lanes ? lane + shift : lane + shift - gap + lanes);
    return vector_call(VECTOR_SHUFFLE, type, 2 + lanes, operands);
}

/* Moves a declaration up, if it stands after another. */
static void move_before(Stmt *block, Stmt *moved, const Stmt *user)
{
    guint from = 0, to = 0;
    g_ptr_array_find(block->statements, moved, &from);
    g_ptr_array_find(block->statements, user, &to);
    if (from > to)
        g_ptr_array_insert(block->statements, (int)to, g_ptr_array_steal_index(block->statements, from));
}

static void shift_row(Stmt *block, const GPtrArray *row, int lanes)
{
    Load **loads = (Load **)row->pdata;
    for (guint left = 0, right; left + 1 < row->len; left = right) {
        right = left + 1;
        while (right + 1 < row->len && loads[right + 1]->at <= loads[left]->at + LINE_BYTES)
            right++;
        for (guint i = left + 1; i < right; i++) {
            loads[i]->declaration->value = shuffled(loads[i], loads[left], loads[right], lanes);
            move_before(block, loads[left]->declaration, loads[i]->declaration);
            move_before(block, loads[right]->declaration, loads[i]->declaration);
        }
    }
}

/* The number of lanes holds until the code next states it, as it does for the printer. */
static void shift_in_block(Ir *ir, Stmt *block, int *lanes)
{
    GHashTable *seen = ir_table(ir);
    for (guint i = 0; i < block->statements->len; i++) {
        Stmt *stmt = block->statements->pdata[i];
        if (stmt->kind == STMT_EVALUATE && vector_op(stmt->value) == VECTOR_SHAPE)
            *lanes = (int)stmt->value->operands[0]->integer;
        FOR_EACH_BLOCK (inner, stmt)
            shift_in_block(ir, inner, lanes);
        if (!g_hash_table_contains(seen, stmt))
            shift_row(block, loads_of_row(ir, block, i, *lanes, seen), *lanes);
    }
}

void shift_loads(Ir *ir, const VectorUnit *unit, int lanes, Stmt *code)
{
    if (unit->isa == ISA_AVX512)
        shift_in_block(ir, code, &lanes);
}
