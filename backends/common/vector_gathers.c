/* Has the gathers of neighbouring bytes, such as the colours of two pixels, share gathers of words. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_varying.h"

enum { WORD_BYTES = 4, MAX_DISTANCE = 32, MAX_GROUPS = 32 };

/* The gathers of narrow elements that lie at fixed distances from the first of them. */
typedef struct {
    const Expr *first;
    Stmt *words;             /* ahead of it: declares the words that are fetched */
    int64_t lowest, highest; /* in bytes from it: all that lies between exists */
    GHashTable *by_distance; /* the words' variables */
} Neighbours;

typedef struct {
    GPtrArray *groups;
    GHashTable *assigned;
    Stmt *into;
} Merger;

static bool is_narrow_gather(const Merger *merger, const Expr *expr)
{
    const Expr *access = vector_op(expr) == VECTOR_EACH ? expr->operands[1] : NULL;
    if (!access || access->kind != EXPR_ACCESS || access->type->kind != TYPE_INTEGER ||
        access->type->bytes >= WORD_BYTES || !access->layout->array || access->layout->array->written)
        return false;
    for (int i = 0; i < access->count; i++)
        if (expr_may_trap(access->operands[i]))
            return false;
    return !expr_uses_any(expr, merger->assigned);
}

static Neighbours *neighbours_of(const Merger *merger, const Expr *gather, int64_t *distance)
{
    FOR_EACH (Neighbours, group, merger->groups) {
        const Expr *bytes = access_distance(group->first->operands[1], gather->operands[1]);
        if (bytes && ABS(bytes->integer) < MAX_DISTANCE && expr_equal(group->first->operands[0], gather->operands[0])) {
            *distance = bytes->integer;
            return group;
        }
    }
    return NULL;
}

static void find_neighbours(const Merger *merger, const Expr *gather)
{
    Ir *ir = gather->type->ir;
    int64_t distance = 0;
    Neighbours *group = neighbours_of(merger, gather, &distance);
    if (!group && merger->groups->len == MAX_GROUPS)
        return;
    if (!group)
        g_ptr_array_add(merger->groups, group = IR_NEW(ir, Neighbours, gather,
                                                       stmt_append(merger->into, stmt_block(ir)), 0, 0, ir_table(ir)));
    group->lowest = MIN(group->lowest, distance);
    group->highest = MAX(group->highest, distance + gather->type->bytes);
}

static Expr *take_from_word(Expr *gather, void *context)
{
    const Merger *merger = context;
    int64_t distance;
    const Neighbours *group = is_narrow_gather(merger, gather) ? neighbours_of(merger, gather, &distance) : NULL;
    if (!group || group->highest - group->lowest < WORD_BYTES)
        return gather;
    Ir *ir = gather->type->ir;
    const Type *word = type_integer(ir, WORD_BYTES, false);
    int64_t start = MIN(distance - (distance - group->lowest) % WORD_BYTES, group->highest - WORD_BYTES);
    if (distance + gather->type->bytes > start + WORD_BYTES)
        return gather;
    Expr *fetched = g_hash_table_lookup(group->by_distance, GINT_TO_POINTER(start));
    if (!fetched) {
        Place place = place_of(group->first->operands[1]);
        place.offset += start;
        Expr *operands[] = {gather->operands[0], expr_access(word, &place)};
        fetched = stmt_let(group->words, "word", vector_call(VECTOR_EACH, type_vector(word), 2, operands));
        g_hash_table_insert(group->by_distance, GINT_TO_POINTER(start), fetched);
    }
    return expr_convert(gather->type,
                        expr_binary(OP_SHIFT_RIGHT, fetched, vector_splat(expr_integer(word, 8 * (distance - start)))));
}

void gather_words(Ir *ir, Stmt *code)
{
    GHashTable *assigned = vector_assigned(ir, code);
    FOR_EACH_STMT (block, code) {
        if (block->kind != STMT_BLOCK)
            continue;
        Merger merger = {ir_list(ir), assigned, stmt_block(ir)};
        FOR_EACH (Stmt, stmt, block->statements) {
            if (!stmt->body && stmt->value)
                FOR_EACH_PART (part, stmt->value)
                    if (is_narrow_gather(&merger, part))
                        find_neighbours(&merger, part);
            stmt_append(merger.into, stmt);
        }
        FOR_EACH (Stmt, stmt, block->statements)
            if (!stmt->body && stmt->value && merger.groups->len)
                stmt->value = expr_rewrite(stmt->value, take_from_word, &merger);
        block->statements = ir_list(ir);
        FOR_EACH (Stmt, stmt, merger.into->statements)
            stmt_extend(block, stmt_as_block(ir, stmt));
    }
}
