/* The weights of a convolution, by name or from a text file. README.md gives the format. */
#ifndef FILTER_H
#define FILTER_H

enum { LARGEST_SIDE = 63 };

typedef struct {
    int radius;
    float offset;                               /* Added to each result, on the scale from 0 to 255. */
    float weights[LARGEST_SIDE * LARGEST_SIDE]; /* Rows of 2 * radius + 1, one after the other. */
} Filter;

/* Stops the program with a message if it cannot. */
void filter_load(Filter *filter, const char *name_or_path);

/* The names, separated by commas. */
const char *filter_names(void);

#endif
