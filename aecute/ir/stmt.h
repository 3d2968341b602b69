/* Statements: structured control with no jumps. Unlike expressions they are mutable, and never shared. */
#pragma once

#include "aecute/ir/expr.h"

typedef enum {
    STMT_BLOCK,      /* `statements`; a scope */
    STMT_DECLARE,    /* `variable`, with `value` or uninitialised; for an object, `value` is its size in bytes */
    STMT_ASSIGN,     /* `target`, a variable or an access, = `value` of the same type */
    STMT_IF,         /* if (`value`) `body` else `otherwise` */
    STMT_WHILE,      /* while (`value`) { `body`; if (`stop`) break; } */
    STMT_FOR,        /* for (`variable` = `value`; `variable` `compare` `limit`; `variable` += `step`) the same */
    STMT_EVALUATE,   /* `value`, a call made for its effect; back ends make these */
    STMT_REQUIRE,    /* what follows holds only if `value` does; `reason` says what is wrong otherwise */
    STMT_ANNOTATION, /* `annotation` with `arguments`; `body` computes what they use. It is never run */
    STMT_STAGE,      /* in a plan's control: runs `stage` */
} StmtKind;

typedef enum {
    ANNOTATION_SPACE,       /* the counters, outermost first; it precedes the other annotations of its block */
    ANNOTATION_AFTER,       /* a value for each counter */
    ANNOTATION_INDEPENDENT, /* none */
    ANNOTATION_TILE,        /* an extent for each counter */
    ANNOTATION_READS,       /* accesses, whose subscripts may hold spans; one for each scalar member of a struct */
    ANNOTATION_WRITES,
    ANNOTATION_REDUCE,     /* variables, or accesses as above */
    ANNOTATION_SHAPE,      /* prefixes stand first in the kernel's body. As for READS: spans over the whole array */
    ANNOTATION_ASSUME,     /* a bool */
    ANNOTATION_SCRATCH,    /* pointers and objects */
    ANNOTATION_SPECIALIZE, /* a variable or an access, then constants of its type */
} AnnotationKind;

/* How a counting loop is written. Its annotations stand, or would, at the top of its body. */
typedef struct LoopText LoopText;
struct LoopText {
    /* Whether a variable of the kernel can be called by this name there. */
    bool (*sees)(const LoopText *loop, const char *name);
    /* Only if the loop is in the kernel's own text, not in a helper or a macro, are these bytes of the main file. */
    bool editable, braced;
    size_t begin, header_end, body_begin, body_end;
    size_t annotations_end; /* or just after the opening brace, if it has none */
};

typedef struct Stmt Stmt;
struct Stmt {
    StmtKind kind;
    Position at;
    GPtrArray *statements;
    Variable *variable;
    Expr *target, *value;
    Stmt *body, *otherwise; /* always blocks */
    Expr *stop;             /* NULL if only its condition ends the loop; reads nothing that `body` declares */

    /* As in C, `limit` and `step` are evaluated at every turn. The comparison is made in the type of `limit`. `step`
     * has the index type, and the sum wraps to the counter's. `body` never assigns the counter. A loop is *canonical*
     * if it declares a counter of the index type, counts up by 1 while less than `limit`, and `limit` does not change.
     */
    Op compare;
    Expr *limit, *step;
    bool declares; /* the counter, which otherwise was declared before */
    bool canonical;
    /* With the enclosing loops at one iteration, this one's may run in any order and interleaved, once the scalars that
     * they assign are split (model/reductions.h). Set only in a stage's tile. */
    bool parallel;
    /* Of a loop that is marked parallel though an iteration loads what a later one stores. Each iteration loads that
     * first, so they may be lanes, but groups of lanes must run in order. */
    bool loads_ahead;

    bool regroups; /* of an assignment: the user lets its floating-point accumulation be reordered */
    const char *reason;
    const char *spelling; /* of an annotation, as it is written; may be NULL */
    const LoopText *text; /* of a loop that the user wrote; else NULL */
    AnnotationKind annotation;
    GPtrArray *arguments;
    struct Stage *stage;
    int origin; /* tells the loops in the source apart, and survives copying */
};

Stmt *stmt_block(Ir *ir);
/* Returns `stmt`. */
Stmt *stmt_append(Stmt *block, Stmt *stmt);
/* Appends the statements of `other`, so that they share the scope of `block`. */
void stmt_extend(Stmt *block, const Stmt *other);
/* `stmt` itself if it is a block. */
Stmt *stmt_as_block(Ir *ir, Stmt *stmt);
Stmt *stmt_declare(Variable *variable, Expr *value);
/* Appends the declaration of a new variable, and returns the variable. */
Expr *stmt_let(Stmt *block, const char *name, Expr *value);
Stmt *stmt_assign(Expr *target, Expr *value);
/* Bodies are wrapped in blocks; NULL is an empty one. */
Stmt *stmt_if(Expr *condition, Stmt *then, Stmt *otherwise);
Stmt *stmt_while(Expr *condition, Stmt *body);
/* A canonical loop. */
Stmt *stmt_for(Variable *counter, Expr *first, Expr *end, Stmt *body);
Stmt *stmt_evaluate(Expr *call);
Stmt *stmt_require(Expr *condition, const char *reason);
Stmt *stmt_annotation(Ir *ir, AnnotationKind kind, Position at);

bool stmt_is_loop(const Stmt *stmt);
bool stmt_is_annotation(const Stmt *stmt, AnnotationKind kind);
bool stmt_is_empty(const Stmt *block);
/* The scalar that this statement itself, not its body, gives a value or declares; or NULL. */
Variable *stmt_defined(const Stmt *stmt);
/* "AE_READS" */
const char *annotation_name(AnnotationKind kind);
