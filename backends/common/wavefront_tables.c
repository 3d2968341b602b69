/* Looks up a substitution matrix, or computes the like, once for each letter in the rows rather than once for each row.
 * Only pairs that some cell of the block has are looked up. */
#include "aecute/ir/walk.h"
#include "backends/common/wavefront_block.h"

/* Rows find their entry by a hash of their keys. A collision only costs another entry. */
enum { SLOTS = 256, HASH_FACTOR = 37 };

static Expr *row_of_entry(const Keys *keys, Expr *first, Expr *entry)
{
    return expr_add(first, expr_as_index(buffer_at(keys->rows, entry)));
}

static Expr *slot_of(Ir *ir, const GPtrArray *keys)
{
    Expr *slot = expr_index(ir, 0), *mask = expr_index(ir, SLOTS - 1);
    FOR_EACH (Expr, key, keys)
        slot = expr_binary(OP_BIT_AND,
                           expr_add(expr_multiply(slot, expr_index(ir, HASH_FACTOR)),
                                    expr_binary(OP_BIT_AND, expr_as_index(key), mask)),
                           mask);
    return slot;
}

Keys *find_block_keys(Stmt *into, const Stage *stage, const Graph *graph, Expr *first, Expr *end, int most_rows)
{
    Ir *ir = first->type->ir;
    const Type *half = type_integer(ir, 2, true);
    Expr *zero = expr_index(ir, 0), *row = axis_counter(stage, DOWN), *each = new_counter(ir, "slot");
    Keys *keys = ir_alloc(ir, sizeof *keys);
    keys->entries = append_buffer(into, "entry_of_row", half, most_rows);
    keys->rows = append_buffer(into, "row_of_entry", half, most_rows);
    keys->count = stmt_let(into, "entries", zero);
    Variable *slots = append_buffer(into, "entry_in_slot", half, SLOTS);
    stmt_append(append_loop(into, each, zero, expr_index(ir, SLOTS)),
                stmt_assign(buffer_at(slots, each), expr_integer(half, -1)));

    Stmt *body = append_loop(into, row, first, end);
    Expr *slot = buffer_at(slots, stmt_let(body, "slot", slot_of(ir, graph->keys))), *entry = expr_as_index(slot);
    Expr *is_new = expr_binary(OP_LESS, entry, zero);
    FOR_EACH (Expr, key, graph->keys)
        is_new = expr_or(
            is_new, expr_binary(OP_NOT_EQUAL, key, expr_replace(key, row->variable, row_of_entry(keys, first, entry))));
    Stmt *addition = append_branch(body, is_new)->body;
    stmt_append(addition,
                stmt_assign(buffer_at(keys->rows, keys->count), expr_convert(half, expr_subtract(row, first))));
    stmt_append(addition, stmt_assign(slot, expr_convert(half, keys->count)));
    stmt_append(addition, stmt_assign(keys->count, expr_plus(keys->count, 1)));
    stmt_append(body, stmt_assign(buffer_at(keys->entries, expr_subtract(row, first)), slot));
    return keys;
}

static Expr *element_of_entry(const Block *block, const Value *table, Expr *entry)
{
    Expr *column = expr_subtract(axis_counter(block->stage, ALONG), block->first[ALONG]);
    return buffer_at(g_hash_table_lookup(block->buffers, table),
                     expr_add(expr_multiply(entry, block_extent(block, ALONG)), column));
}

Expr *table_element(const Block *block, const Value *table)
{
    Expr *row = expr_subtract(axis_counter(block->stage, DOWN), block->first[DOWN]);
    return element_of_entry(block, table, expr_as_index(buffer_at(block->keys->entries, row)));
}

void fill_tables(Stmt *into, const Block *block, const GPtrArray *scans)
{
    GPtrArray *tables = graph_values(block->graph, SOURCE_TABLE);
    if (!tables->len)
        return;
    FOR_EACH (Value, table, tables)
        g_hash_table_insert(block->buffers, table,
                            append_buffer(into, "table", table->variable->type, block->table_elements));
    Expr *entry = new_counter(block->ir, "entry");
    Stmt *body = append_loop(into, entry, block_number(block, 0), block->keys->count);
    stmt_append(body,
                stmt_declare(block->stage->recurrence->row, row_of_entry(block->keys, block->first[DOWN], entry)));
    body = append_loop(body, axis_counter(block->stage, ALONG), block->first[ALONG], block->end[ALONG]);
    for (guint i = 0; i < tables->len; i++) {
        const Value *table = tables->pdata[i];
        const Scan *scan = scans ? scans->pdata[i] : NULL;
        Expr *value = stmt_let(body, table->variable->name, scan ? scan->expr : table->expr);
        if (scan)
            update_scan(body, scan, value);
        stmt_append(body,
                    stmt_assign(element_of_entry(block, table, entry), expr_convert(table->variable->type, value)));
    }
}
