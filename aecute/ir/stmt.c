/* Making statements. */
#include "aecute/ir/stmt.h"

Stmt *stmt_block(Ir *ir)
{
    return IR_NEW(ir, Stmt, .kind = STMT_BLOCK, .statements = ir_list(ir));
}

Stmt *stmt_append(Stmt *block, Stmt *stmt)
{
    g_ptr_array_add(block->statements, stmt);
    return stmt;
}

void stmt_extend(Stmt *block, const Stmt *other)
{
    g_ptr_array_extend(block->statements, other->statements, NULL, NULL);
}

Stmt *stmt_as_block(Ir *ir, Stmt *stmt)
{
    if (stmt && stmt->kind == STMT_BLOCK)
        return stmt;
    Stmt *block = stmt_block(ir);
    if (stmt)
        stmt_append(block, stmt);
    return block;
}

Stmt *stmt_declare(Variable *variable, Expr *value)
{
    return IR_NEW(variable->type->ir, Stmt, .kind = STMT_DECLARE, .variable = variable, .value = value);
}

Expr *stmt_let(Stmt *block, const char *name, Expr *value)
{
    Variable *variable = variable_new(value->type, name);
    stmt_append(block, stmt_declare(variable, value));
    return expr_variable(variable);
}

Stmt *stmt_assign(Expr *target, Expr *value)
{
    return IR_NEW(value->type->ir, Stmt, .kind = STMT_ASSIGN, .at = target->at, .target = target, .value = value);
}

Stmt *stmt_if(Expr *condition, Stmt *then, Stmt *otherwise)
{
    Ir *ir = condition->type->ir;
    return IR_NEW(ir, Stmt, .kind = STMT_IF, .value = condition, .body = stmt_as_block(ir, then),
                  .otherwise = stmt_as_block(ir, otherwise));
}

Stmt *stmt_while(Expr *condition, Stmt *body)
{
    Ir *ir = condition->type->ir;
    return IR_NEW(ir, Stmt, .kind = STMT_WHILE, .value = condition, .body = stmt_as_block(ir, body),
                  .origin = ir_next_id(ir));
}

Stmt *stmt_for(Variable *counter, Expr *first, Expr *end, Stmt *body)
{
    Ir *ir = counter->type->ir;
    return IR_NEW(ir, Stmt, .kind = STMT_FOR, .variable = counter, .value = first, .compare = OP_LESS, .limit = end,
                  .step = expr_index(ir, 1), .declares = true, .canonical = true, .body = stmt_as_block(ir, body),
                  .origin = ir_next_id(ir));
}

Stmt *stmt_evaluate(Expr *call)
{
    return IR_NEW(call->type->ir, Stmt, .kind = STMT_EVALUATE, .value = call);
}

Stmt *stmt_require(Expr *condition, const char *reason)
{
    return IR_NEW(condition->type->ir, Stmt, .kind = STMT_REQUIRE, .value = condition, .reason = reason);
}

Stmt *stmt_annotation(Ir *ir, AnnotationKind kind, Position at)
{
    return IR_NEW(ir, Stmt, .kind = STMT_ANNOTATION, .at = at, .annotation = kind, .arguments = ir_list(ir),
                  .body = stmt_block(ir));
}

bool stmt_is_loop(const Stmt *stmt)
{
    return stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE;
}

bool stmt_is_annotation(const Stmt *stmt, AnnotationKind kind)
{
    return stmt->kind == STMT_ANNOTATION && stmt->annotation == kind;
}

bool stmt_is_empty(const Stmt *block)
{
    return block->statements->len == 0;
}

Variable *stmt_defined(const Stmt *stmt)
{
    if (stmt->kind == STMT_ASSIGN)
        return stmt->target->kind == EXPR_VARIABLE ? stmt->target->variable : NULL;
    return stmt->variable;
}

const char *annotation_name(AnnotationKind kind)
{
    static const char *const names[] = {"AE_SPACE",  "AE_AFTER",   "AE_INDEPENDENT", "AE_TILE",
                                        "AE_READS",  "AE_WRITES",  "AE_REDUCE",      "AE_SHAPE",
                                        "AE_ASSUME", "AE_SCRATCH", "AE_SPECIALIZE"};
    return names[kind];
}
