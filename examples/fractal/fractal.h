/* Lines in which every segment is replaced, again and again, by a small copy of a pattern. */
#ifndef FRACTAL_H
#define FRACTAL_H

typedef struct {
    float x, y;
} point;

/* The pattern runs from (0, 0) to (1, 0), and its `parts` points leave that last one out. `line` starts with
 * segments + 1 points; it and `spare` have room for those of the last level. Returns the one that holds the result. */
point *fractal_expand(int levels, int parts, const point pattern[parts], int segments, point *line, point *spare);

#endif
