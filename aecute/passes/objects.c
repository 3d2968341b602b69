/* Turns local structs and small arrays into scalars. */
#include "aecute/ir/describe.h"
#include "aecute/ir/place.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/passes.h"

enum { MAX_PIECES = 64 };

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
