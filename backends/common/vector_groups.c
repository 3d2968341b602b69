/* Strided loads and stores. Those that together cover an element, such as a pixel's colours, move whole vectors. */
#include "aecute/ir/walk.h"
#include "aecute/model/array.h"
#include "backends/common/vector_tidy.h"
#include "backends/common/vector_widen.h"

/* How many statements lie between the first store of a group and its last, at most. */
enum { MAX_GROUP = 8, MAX_SPREAD = 200 };
enum { MAX_LOADS = 32, WORD_BYTES = 4 };

typedef struct {
    Ir *ir;
    int lanes;
    GHashTable *assigned;
    bool packs_words; /* lanes hold at least a word, whose lowest byte comes first in memory */
} Grouper;

/* In elements, if the operation moves all lanes at a short stride; else 0. */
static int short_stride(const Expr *operation)
{
    if (!vector_is_all(operation->operands[0]) || operation->operands[1]->type->kind == TYPE_BOOL)
        return 0;
    const Expr *step = movement_step(operation);
    int bytes = operation->operands[1]->type->bytes;
    bool is_short = step->kind == EXPR_INTEGER && step->integer % bytes == 0 && step->integer > bytes &&
                    step->integer <= (int64_t)MAX_GROUP * bytes;
    return is_short ? (int)step->integer / bytes : 0;
}

static int stride_of(const Stmt *stmt)
{
    return stmt->kind == STMT_EVALUATE && vector_op(stmt->value) == VECTOR_STORE ? short_stride(stmt->value) : 0;
}

/* Whether `expr` may load what the store, of that stride, has not yet written. Its very elements can be had from
 * its value. */
static bool needs_store(const Expr *expr, const Expr *store, int stride)
{
    int64_t distance;
    if (vector_op(expr) == VECTOR_LOAD && lie_in_step(store, expr, &distance) && (distance % stride || !distance))
        return false;
    for (int i = 0; i < expr->count; i++)
        if (needs_store(expr->operands[i], store, stride))
            return true;
    return expr->kind == EXPR_ACCESS && accesses_may_overlap(expr, store->operands[1]);
}

static bool needs_any(const Stmt *stmt, Stmt *const *found, int count, int stride)
{
    for (int i = 0; i < count; i++)
        FOR_EACH_STMT (inner, stmt)
            FOR_EACH_SLOT (slot, inner)
                if (found[i] && needs_store(*slot, found[i]->value, stride))
                    return true;
    return false;
}

/* Fills in a store for each member, in the order of memory. Returns the position of the last, or 0 if one is missing.
 */
static guint find_group(const Stmt *block, guint first, int stride, Stmt **members)
{
    Stmt *found[2 * MAX_GROUP] = {0}, *leader = found[stride] = block->statements->pdata[first];
    int lowest = 0, highest = 0, count = 1;
    for (guint at = first + 1; at < MIN(block->statements->len, first + MAX_SPREAD); at++) {
        Stmt *stmt = block->statements->pdata[at];
        int64_t distance;
        bool joins = stride_of(stmt) == stride && lie_in_step(leader->value, stmt->value, &distance) &&
                     distance > highest - stride && distance < lowest + stride && !found[stride + distance];
        if (needs_any(joins ? stmt_evaluate(stmt->value->operands[2]) : stmt, found, 2 * stride, stride))
            return 0;
        if (!joins)
            continue;
        found[stride + distance] = stmt;
        lowest = MIN(lowest, (int)distance);
        highest = MAX(highest, (int)distance);
        if (++count < stride)
            continue;
        for (int member = 0; member < stride; member++)
            members[member] = found[stride + lowest + member];
        return at;
    }
    return 0;
}

static Expr *shuffled(const Grouper *grouper, Expr *first, Expr *second, const int *sources, Stmt *into)
{
    g_assert(first && second);
    Expr *operands[2 + grouper->lanes];
    operands[0] = first;
    operands[1] = second;
    for (int lane = 0; lane < grouper->lanes; lane++)
        operands[2 + lane] = expr_index(grouper->ir, sources[lane]);
    return stmt_let(into, "mixed", vector_call(VECTOR_SHUFFLE, first->type, 2 + grouper->lanes, operands));
}

/* An odd number: each piece takes its lanes from one member after another. */
static void interleave_in_turn(const Grouper *grouper, Expr *const *members, int count, Expr **pieces, Stmt *into)
{
    int lanes = grouper->lanes, sources[lanes];
    for (int piece = 0; piece < count; piece++) {
        pieces[piece] = members[0];
        for (int member = 1; member < count; member++) {
            for (int lane = 0; lane < lanes; lane++) {
                int element = (piece * lanes + lane) / count, own = (piece * lanes + lane) % count;
                sources[lane] = own == member ? lanes + element : member == 1 ? element : lane;
            }
            pieces[piece] = shuffled(grouper, pieces[piece], members[member], sources, into);
        }
    }
}

/* An even number: the even members and the odd are each interleaved, and then zipped. */
static void interleave(const Grouper *grouper, Expr *const *members, int count, Expr **pieces, Stmt *into)
{
    if (count % 2) {
        interleave_in_turn(grouper, members, count, pieces, into);
        return;
    }
    Expr *halves[2][MAX_GROUP / 2] = {0}, *chosen[MAX_GROUP / 2] = {0};
    for (int parity = 0; parity < 2; parity++) {
        for (int i = 0; i < count / 2; i++)
            chosen[i] = members[2 * i + parity];
        interleave(grouper, chosen, count / 2, halves[parity], into);
    }
    int lanes = grouper->lanes, sources[lanes];
    for (int piece = 0; piece < count; piece++) {
        for (int lane = 0; lane < lanes; lane++)
            sources[lane] = lane % 2 * lanes + (piece % 2 * lanes + lane) / 2;
        pieces[piece] = shuffled(grouper, halves[0][piece / 2], halves[1][piece / 2], sources, into);
    }
}

static Expr *use_stored_value(Expr *expr, void *pair)
{
    Expr *const *exprs = pair;
    int64_t distance;
    return vector_op(expr) == VECTOR_LOAD && lie_in_step(exprs[0], expr, &distance) && !distance ? exprs[1] : expr;
}

/* The store becomes the declaration of its value, which the statements up to `last` use in place of loading it. */
static Expr *take_value(const Stmt *block, Stmt *store, guint last)
{
    Expr *operation = store->value, *value = operation->operands[2];
    *store = *stmt_declare(variable_new(value->type, "member"), value);
    for (guint at = last; block->statements->pdata[at] != store; at--)
        stmt_rewrite(block->statements->pdata[at], use_stored_value,
                     (Expr *[]){operation, expr_variable(store->variable)});
    return expr_variable(store->variable);
}

static Expr *packed_word(const Type *type, Expr *const *members, int count)
{
    Ir *ir = type->ir;
    int bytes = type->bytes;
    const Type *word = type_integer(ir, WORD_BYTES, false), *bits = type_vector(type_integer(ir, bytes, false));
    Expr *packed = NULL;
    for (int member = 0; member < count; member++) {
        Expr *value = expr_convert(type_vector(word), expr_convert(bits, members[member]));
        packed = member ? expr_binary(OP_BIT_OR, packed,
                                      expr_binary(OP_SHIFT_LEFT, value,
                                                  vector_splat(expr_integer(word, (int64_t)8 * bytes * member))))
                        : value;
    }
    return packed;
}

static Stmt *store_together(const Grouper *grouper, const Stmt *block, guint last, Stmt *const *stores, int count)
{
    g_assert(stores[0]);
    Expr *values[MAX_GROUP] = {0}, *pieces[MAX_GROUP] = {0}, *access = stores[0]->value->operands[1];
    for (int member = 0; member < count; member++)
        values[member] = take_value(block, stores[member], last);
    Stmt *into = stmt_block(grouper->ir);
    const Type *type = access->type;
    if (grouper->packs_words && type->kind == TYPE_INTEGER && count * type->bytes == WORD_BYTES) {
        pieces[0] = packed_word(type, values, count);
        type = type_integer(grouper->ir, WORD_BYTES, false);
        count = 1;
    } else {
        interleave(grouper, values, count, pieces, into);
    }
    /* Each member is an array of its own, and these stores reach them all. */
    Place place = place_of(access);
    place.array = NULL;
    for (int piece = 0; piece < count; piece++, place.offset += (int64_t)grouper->lanes * type->bytes) {
        Expr *operands[] = {vector_all(grouper->ir), expr_access(type, &place), pieces[piece],
                            expr_index(grouper->ir, type->bytes)};
        stmt_append(into, stmt_evaluate(vector_call(VECTOR_STORE, type_void(grouper->ir), 4, operands)));
    }
    return into;
}

void group_stores(Ir *ir, int lanes, bool packs_words, Stmt *code)
{
    Grouper grouper = {ir, lanes, vector_assigned(ir, code), packs_words};
    FOR_EACH_STMT (block, code)
        for (guint first = 0; block->kind == STMT_BLOCK && first < block->statements->len; first++) {
            const Stmt *stmt = block->statements->pdata[first];
            Stmt *stores[MAX_GROUP] = {0};
            int stride = stride_of(stmt);
            bool stays = stride && !expr_uses_any(stmt->value->operands[1], grouper.assigned);
            guint last = stays ? find_group(block, first, stride, stores) : 0;
            if (last)
                FOR_EACH (Stmt, step, store_together(&grouper, block, last, stores, stride)->statements)
                    g_ptr_array_insert(block->statements, (int)++last, step);
        }
}

/* At a place that does not change. */
static bool is_fixed_load(const Grouper *grouper, const Expr *expr)
{
    if (vector_op(expr) != VECTOR_LOAD || !short_stride(expr))
        return false;
    const Expr *access = expr->operands[1];
    for (int i = 0; i < access->count; i++)
        if (expr_contains(access->operands[i], EXPR_ACCESS))
            return false;
    return !expr_uses_any(access, grouper->assigned) && access->layout->array && !access->layout->array->local;
}

typedef struct {
    const Grouper *grouper;
    GPtrArray *loads;   /* Expr: the fixed ones that the block certainly makes */
    GHashTable *pieces; /* from the load of a first member to an array of Expr */
    Stmt *into;
} LoadGrouper;

static bool is_loaded(const LoadGrouper *grouper, const Expr *load, int64_t elements)
{
    int64_t distance;
    FOR_EACH (Expr, other, grouper->loads)
        if (lie_in_step(load, other, &distance) && distance == elements)
            return true;
    return false;
}

static Expr **pieces_from(const LoadGrouper *grouper, Expr *first, int count)
{
    Ir *ir = grouper->grouper->ir;
    Expr **pieces = g_hash_table_lookup(grouper->pieces, first), *access = first->operands[1];
    if (pieces)
        return pieces;
    g_hash_table_insert(grouper->pieces, first, pieces = ir_alloc(ir, count * sizeof *pieces));
    Place place = place_of(access);
    for (int piece = 0; piece < count;
         piece++, place.offset += (int64_t)grouper->grouper->lanes * access->type->bytes) {
        Expr *operands[] = {vector_all(ir), expr_access(access->type, &place), expr_index(ir, access->type->bytes)};
        pieces[piece] = stmt_let(grouper->into, "piece", vector_call(VECTOR_LOAD, first->type, 3, operands));
    }
    return pieces;
}

static Expr *member_of_pieces(const LoadGrouper *grouper, Expr *const *pieces, int count, int member)
{
    int lanes = grouper->grouper->lanes, sources[lanes];
    Expr *value = pieces[0];
    for (int piece = 1; piece < count; piece++) {
        for (int lane = 0; lane < lanes; lane++) {
            int element = lane * count + member;
            sources[lane] = element / lanes == piece ? lanes + element % lanes : piece == 1 ? element % lanes : lane;
        }
        value = shuffled(grouper->grouper, value, pieces[piece], sources, grouper->into);
    }
    return value;
}

static Expr *load_with_group(Expr *load, void *context)
{
    const LoadGrouper *grouper = context;
    if (!is_fixed_load(grouper->grouper, load) || !is_loaded(grouper, load, 0))
        return load;
    int count = short_stride(load);
    int64_t member;
    FOR_EACH (Expr, first, grouper->loads)
        if (lie_in_step(first, load, &member) && member >= 0 && member < count && is_loaded(grouper, first, count - 1))
            return member_of_pieces(grouper, pieces_from(grouper, first, count), count, (int)member);
    return load;
}

/* The other members may be written, whatever the first is. */
static gboolean is_of_written_array(void *first, void *pieces, void *loads)
{
    (void)pieces;
    int64_t member;
    FOR_EACH (Expr, load, (GPtrArray *)loads)
        if (load->operands[1]->layout->array->written && lie_in_step(first, load, &member))
            return true;
    return false;
}

void group_loads(Ir *ir, int lanes, Stmt *code)
{
    Grouper grouper = {ir, lanes, vector_assigned(ir, code), false};
    FOR_EACH_STMT (block, code) {
        if (block->kind != STMT_BLOCK)
            continue;
        LoadGrouper loads = {&grouper, ir_list(ir), ir_table(ir), stmt_block(ir)};
        FOR_EACH (Stmt, stmt, block->statements)
            if (!stmt->body && stmt->value)
                FOR_EACH_PART (part, stmt->value)
                    if (loads.loads->len < MAX_LOADS && is_fixed_load(&grouper, part))
                        g_ptr_array_add(loads.loads, part);
        FOR_EACH (Stmt, stmt, block->statements) {
            if (!stmt->body && stmt->value && loads.loads->len)
                stmt->value = expr_rewrite(stmt->value, load_with_group, &loads);
            stmt_append(loads.into, stmt);
            if (stmt->body || vector_stored(stmt))
                g_hash_table_foreach_remove(loads.pieces, is_of_written_array, loads.loads);
        }
        block->statements = loads.into->statements;
    }
}
