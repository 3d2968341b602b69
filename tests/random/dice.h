/* The source of a kernel's random choices, arranged so that one part can be simplified and the others stay. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* All that determines a kernel. */
typedef struct {
    guint seed;
    bool damaged;      /* one annotation is false */
    GHashTable *muted; /* the keys of rolls and parts that give 0 whatever the seed; NULL for none */
    bool recurrence;   /* the kernel is one, and none of the other kinds */
} Recipe;

enum { MAX_PART_DEPTH = 64 };

/* A roll is a hash of its place in a tree of parts. Writers make 0 the simplest outcome of every roll, so muting any
 * roll or part gives a simpler kernel that is as legal as any other. */
typedef struct {
    const Recipe *recipe;
    GArray *part_keys,
        *roll_keys; /* guint: what could be muted to some effect, outer parts first; NULL to not record */
    int depth;
    struct {
        guint key, children;
        bool muted;
    } parts[MAX_PART_DEPTH];
} Dice;

guint mix(guint a, guint b);

Dice dice_for(const Recipe *recipe);
/* Returns false if the new part is muted. Every part is left, muted or not. */
bool enter_part(Dice *dice);
void leave_part(Dice *dice);

/* From 0 to sides - 1. C leaves the order of arguments open, so roll at most once in each statement. */
int roll(Dice *dice, int sides);
/* False when muted. */
bool one_in(Dice *dice, int odds);
/* From low to high; when muted, the value nearest 0. */
int roll_between(Dice *dice, int low, int high);

#define ROLL_FROM(dice, table) ((table)[roll(dice, G_N_ELEMENTS(table))])
