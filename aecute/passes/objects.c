/* Turns local structs and small arrays into scalars. */
#include "aecute/ir/describe.h"
#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"

enum { MAX_PIECES = 64, MAX_UNROLLED_TRIPS = 4, MAX_UNROLLED_STATEMENTS = 200 };

typedef struct {
    int64_t offset;
    Variable *scalar;
} Piece;

typedef struct {
    GPtrArray *pieces;
    int other_uses; /* than as the base of an access to one of its pieces */
} Object;

static Object *object_of(GHashTable *objects, const Expr *expr)
{
    return expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(objects, expr->variable) : NULL;
}

/* NULL if the access is not at a constant place, or straddles other pieces. */
static Variable *piece_for(Object *object, const Expr *access)
{
    Place place = place_of(access);
    const Expr *offset = place_byte_offset(&place);
    if (offset->kind != EXPR_INTEGER)
        return NULL;
    FOR_EACH (Piece, piece, object->pieces)
        if (offset->integer < piece->offset + piece->scalar->type->bytes &&
            piece->offset < offset->integer + access->type->bytes)
            return piece->offset == offset->integer && piece->scalar->type == access->type ? piece->scalar : NULL;
    if (object->pieces->len == MAX_PIECES)
        return NULL;
    Variable *scalar = variable_new(access->type, describe_expr(access));
    g_ptr_array_add(object->pieces, IR_NEW(access->type->ir, Piece, offset->integer, scalar));
    return scalar;
}

static Expr *use_piece(Expr *expr, void *objects)
{
    Object *object = expr->kind == EXPR_ACCESS ? object_of(objects, expr->operands[0]) : NULL;
    return object && !object->other_uses ? expr_at(expr_variable(piece_for(object, expr)), expr->at) : expr;
}

static GHashTable *declared_objects(Ir *ir, const Stmt *block)
{
    GHashTable *objects = ir_table(ir);
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT)
            g_hash_table_insert(objects, stmt->variable, IR_NEW(ir, Object, .pieces = ir_list(ir)));
    return objects;
}

bool split_objects(Ir *ir, Stmt *block)
{
    GHashTable *objects = declared_objects(ir, block);
    if (!g_hash_table_size(objects))
        return false;
    FOR_EACH_EXPR (expr, block) {
        Object *object = object_of(objects, expr->kind == EXPR_ACCESS ? expr->operands[0] : expr);
        if (object)
            object->other_uses += expr->kind == EXPR_VARIABLE ? 1 : piece_for(object, expr) ? -1 : 0;
    }
    stmt_rewrite(block, use_piece, objects);

    bool split = false;
    FOR_EACH_STMT (stmt, block) {
        const Object *object = stmt->kind == STMT_DECLARE ? g_hash_table_lookup(objects, stmt->variable) : NULL;
        if (!object || object->other_uses)
            continue;
        /* A block that `tidy` opens. */
        *stmt = *stmt_block(ir);
        FOR_EACH (Piece, piece, object->pieces)
            stmt_append(stmt, stmt_declare(piece->scalar, NULL));
        split = true;
    }
    return split;
}

static bool indexes_an_object(const Stmt *loop, GHashTable *objects)
{
    /* The user's counter is the first thing that a canonical loop declares. */
    const Stmt *first = stmt_is_empty(loop->body) ? loop : loop->body->statements->pdata[0];
    FOR_EACH_EXPR (expr, loop->body)
        if (expr->kind == EXPR_ACCESS && object_of(objects, expr->operands[0]) &&
            (expr_uses(expr, loop->variable) || expr_uses(expr, first->variable)))
            return true;
    return false;
}

static bool is_short(const Stmt *loop)
{
    const Expr *trips = loop_trips(loop);
    if (trips->kind != EXPR_INTEGER || trips->integer > MAX_UNROLLED_TRIPS || loop->stop)
        return false;
    int64_t statements = 0;
    FOR_EACH_STMT (stmt, loop)
        statements += stmt->kind == STMT_ANNOTATION ? MAX_UNROLLED_STATEMENTS : 1;
    return statements * trips->integer <= MAX_UNROLLED_STATEMENTS;
}

void unroll_for_objects(Ir *ir, Stmt *block)
{
    GHashTable *objects = declared_objects(ir, block);
    GPtrArray *innermost_first = ir_list(ir);
    FOR_EACH_STMT (stmt, block)
        if (stmt->kind == STMT_FOR && stmt->canonical && !list_has(block->statements, stmt))
            g_ptr_array_insert(innermost_first, 0, stmt);
    FOR_EACH (Stmt, loop, innermost_first) {
        if (!is_short(loop) || !indexes_an_object(loop, objects))
            continue;
        Stmt *unrolled = stmt_block(ir);
        for (int64_t trip = 0; trip < loop_trips(loop)->integer; trip++)
            stmt_replace(stmt_append(unrolled, stmt_copy(ir, loop->body)), loop->variable,
                         expr_plus(loop->value, trip));
        *loop = *unrolled;
    }
}
