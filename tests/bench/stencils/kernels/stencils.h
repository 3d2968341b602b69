/* Iterated stencils on grids of n points a side. `a`, `b` and `c` are grids, which all start with values. */
#ifndef BENCH_STENCILS_H
#define BENCH_STENCILS_H

typedef void Stencil(int steps, int n, void *a, void *b, void *c);

typedef struct {
    const char *name;
    int dimensions, element_bytes, n, steps;
    Stencil *run;
} StencilCase;

/* The same cases, each list ending with one that has no name. */
extern const StencilCase ours[], native[], plain[];

#endif
