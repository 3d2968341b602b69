/* What the front end finds in a file: its kernels, and how each is joined to the C around it. */
#pragma once

#include "aecute/ir/stmt.h"

/* A variable that the kernel uses and does not declare. */
typedef struct {
    Variable *variable;
    const char *text; /* C that gives its value (an object's address) where the kernel stands */
    bool assigned;    /* by the kernel; `text` is then an lvalue */
    bool live;        /* its value may be read after the kernel, or by the next launch; false only if assigned */
    Expr *passed;     /* a constant that stages may take it for, since every call in the file passes that; or NULL */
} Capture;

typedef struct {
    const char *name;
    Position at;
    size_t begin, end;   /* bytes of the main file, from AE_KERNEL to the end of its statement */
    GPtrArray *captures; /* Capture */
    GPtrArray *mentions; /* char *: other names that only the replaced text uses, which must not draw warnings */
    Stmt *body;          /* means exactly what the source does, however its pointers overlap; helpers are inlined */
} Kernel;

typedef struct {
    const char *path;
    const char *text; /* the bytes of the file */
    size_t length;
    GPtrArray *kernels; /* Kernel, in source order */
    GPtrArray *headers; /* char *: the paths of the files that it includes */
} SourceFile;
