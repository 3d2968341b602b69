/* The iteration spaces that the user declared, and what became of the claims made in them. */
#pragma once

#include "aecute/ir/stmt.h"

enum { MAX_COUNTERS = 16 };

typedef enum { VERDICT_PROVED, VERDICT_CHECKED, VERDICT_PROMISED, VERDICT_UNUSED } Verdict;

typedef struct {
    Verdict verdict;
    const char *text;
    GPtrArray *subjects; /* the quoted names that complete the text */
} Finding;

typedef struct {
    Position at;
    int origin; /* of its AE_SPACE, and of all its other annotations */
    int count;
    int loops[MAX_COUNTERS]; /* their origins */
    bool direct;             /* they are the innermost loops around its block, with no other among them */
    bool independent;
    /* For each AE_AFTER, int[count]: how far back each loop's predecessor lies, in the direction of the loop. */
    GPtrArray *distances;
    bool uniform;           /* every AE_AFTER is among the distances */
    GPtrArray *annotations; /* as they are written */
    GPtrArray *findings;
    GHashTable *covered; /* the origins of the accesses that a region with bounds covers; or NULL */
} Space;

/* Also numbers the annotations' origins, and turns each AE_REDUCE into leave on the assignments that it covers. */
GPtrArray *find_spaces(Ir *ir, Stmt *body, Diagnostics *diagnostics);
/* The space that names the loop, with the loop's position in it; or NULL. */
Space *space_of_loop(const GPtrArray *spaces, const Stmt *loop, int *position);
Space *space_of_annotation(const GPtrArray *spaces, const Stmt *annotation);
/* Whether the user's precedence says that iterations which first differ at this position never conflict. */
bool space_promises(const Space *space, int position);
/* `subject` is the name of an array or a scalar, or NULL. */
void add_finding(Ir *ir, GPtrArray *findings, Verdict verdict, const char *text, const char *subject);
