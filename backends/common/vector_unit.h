/* A processor's vector unit, and what code costs on it. */
#pragma once

#include "backends/common/vector.h"

typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_OPENCL } VectorIsa;

typedef struct {
    const char *name;
    VectorIsa isa;
    int bytes, registers;
    int max_copies; /* of a body, in one block of registers */
    int max_nodes;  /* in such a block, which bounds the time to compile it */
} VectorUnit;

/* Or AVX-512. */
bool has_avx2(const VectorUnit *unit);

/* How the elements of a VECTOR_LOAD, VECTOR_STORE or VECTOR_STREAM lie, and so how they are moved. */
typedef enum { MOVE_CONTIGUOUS, MOVE_REVERSED, MOVE_SHUFFLED, MOVE_BY_LANE } Movement;

Movement movement_of(const VectorUnit *unit, const Expr *operation);
/* Whether the code does anything one lane at a time. */
bool moves_by_lane(const VectorUnit *unit, const Stmt *code);
/* In bytes. */
Expr *movement_step(const Expr *operation);

/* Lanes narrower than this are held widened. */
int word_bytes(int widest);
/* The bytes of the widest lane in vector code; at least 2. */
int widest_lane(const Stmt *code);
/* The instruction that does a call of <math.h> lane by lane, without its "ps" or "pd"; or NULL. */
const char *math_instruction(const VectorUnit *unit, const char *function);

/* Whether glibc has a vector function for a call of <math.h>. Its last bits may differ. */
bool has_library_form(const Expr *call);
/* Whether a VECTOR_EACH is a load that the unit has an instruction for; if so, with these parts. */
bool is_hardware_gather(const VectorUnit *unit, const Expr *each, Expr **origin, Expr **indices, int *scale);

typedef struct Costs Costs;
struct Costs {
    const VectorUnit *unit;
    int lanes;
    bool loads_only; /* count the vector loads and nothing else */
    /* Variable to Expr: the bounds of a whole stage in place of a tile's, and the values of other variables. */
    GHashTable *definitions;
    /* If set, it may find a cheaper way to run a loop. `enclosing` is the loop that holds nothing else, or NULL. */
    double (*improve)(const Costs *costs, Stmt *loop, Stmt *enclosing, double cost);
    void *context;
};

/* In rough units of one simple instruction. */
double code_cost(const Costs *costs, Stmt *code);
/* `index` in terms of variables that have no definition. */
Expr *resolved(const Costs *costs, Expr *index);
/* How often a loop turns, or -1 if that is not a constant. */
int64_t constant_turns(const Costs *costs, const Stmt *loop);
/* The same, or a guess. */
double likely_turns(const Costs *costs, const Stmt *loop);
/* About how many instructions the vector operations of `code` take. */
int code_size(const Costs *costs, const Stmt *code);
