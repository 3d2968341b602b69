/* Replaces the loads from a short local table of pointers by choices among its entries. */
#include "aecute/passes/row_tables.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"

enum { MOST_ROWS = 4 };

typedef struct {
    GHashTable *tables; /* from each to its size in bytes, an Expr */
    Stmt *before;       /* the statement at hand */
} Chooser;

static const Expr *size_of_table(GHashTable *tables, const Expr *access)
{
    return access->kind == EXPR_ACCESS && access->operands[0]->kind == EXPR_VARIABLE
               ? g_hash_table_lookup(tables, access->operands[0]->variable)
               : NULL;
}

static bool is_constant_entry(const Expr *access)
{
    Place place = place_of(access);
    return access->type->kind == TYPE_POINTER && place.rank == 1 && place.subscripts[0].index->kind == EXPR_INTEGER;
}

/* Those that are stored to only at constant places, and with pointers. */
static GHashTable *find_tables(Ir *ir, const Stmt *block)
{
    GHashTable *tables = ir_table(ir);
    FOR_EACH_STMT (stmt, block) {
        const Variable *object = stmt->kind == STMT_DECLARE ? stmt->variable : NULL;
        if (object && object->storage == STORAGE_OBJECT && object->element == type_pointer(ir) &&
            stmt->value->kind == EXPR_INTEGER && stmt->value->integer <= (int64_t)MOST_ROWS * object->element->bytes)
            g_hash_table_insert(tables, stmt->variable, stmt->value);
        if (stmt->target && size_of_table(tables, stmt->target) && !is_constant_entry(stmt->target))
            g_hash_table_remove(tables, stmt->target->operands[0]->variable);
    }
    return tables;
}

/* The choice is made ahead of the statement, so its index must be harmless. */
static Expr *choose_entry(Expr *access, void *context)
{
    const Chooser *chooser = context;
    const Expr *bytes = size_of_table(chooser->tables, access);
    if (!bytes || access->layout->rank != 1 || access->layout->offset || is_constant_entry(access) ||
        access->layout->bytes[0] != access->type->bytes || expr_may_trap(access->operands[1]))
        return access;
    Place place = place_of(access);
    Expr *index = expr_speculated(place.subscripts[0].index), *chosen = NULL;
    for (int64_t entry = bytes->integer / access->type->bytes; entry-- > 0;) {
        place.subscripts[0].index = expr_index(access->type->ir, entry);
        Expr *row = expr_access(access->type, &place);
        chosen = chosen ? expr_select(expr_binary(OP_EQUAL, index, place.subscripts[0].index), row, chosen) : row;
    }
    return chosen ? stmt_let(chooser->before, "row", chosen) : access;
}

void choose_among_rows(Ir *ir, Stmt *root)
{
    Chooser chooser = {find_tables(ir, root), NULL};
    if (!g_hash_table_size(chooser.tables))
        return;
    FOR_EACH_STMT (block, root) {
        if (block->kind != STMT_BLOCK)
            continue;
        chooser.before = stmt_block(ir);
        FOR_EACH (Stmt, stmt, block->statements) {
            if (!stmt_is_loop(stmt) && stmt->kind != STMT_ANNOTATION)
                FOR_EACH_SLOT (slot, stmt)
                    *slot = expr_rewrite(*slot, choose_entry, &chooser);
            stmt_append(chooser.before, stmt);
        }
        block->statements = chooser.before->statements;
    }
}
