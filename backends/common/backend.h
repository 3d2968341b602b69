/* What a target adds to the host glue. The glue prints each launch that plan.h describes, all but running the tiles. */
#pragma once

#include "aecute/plan/fusion.h"
#include "backends/common/printer.h"

/* A file that is written beside the host file. */
typedef struct {
    const char *name;
    const char *text;
} DeviceFile;

/* One stage, as the glue hands it to the back end. */
typedef struct StageSite {
    Ir *ir;
    Printer *printer; /* of the host file */
    const Plan *plan;
    const Stage *stage;
    const char
        *prefix;      /* "ae_k1_blur_stage1": starts the names of the stage's definitions, and is unique in the file */
    const char *stem; /* the host file's name without its folder and ".c": starts the names of device files */
    GPtrArray *device_files;     /* DeviceFile: the back end may add some */
    bool approximates;           /* set by `define` if the target's own math functions may change the last digits */
    bool surveys, may_fall_back; /* the glue's */
    /* Set by `define` if the target is the host itself and the plan does not always pay: C that says whether it does.
     * Otherwise `original` runs, and that is no fallback. */
    const char *pays;
    Expr *surely_pays; /* or NULL: where this holds of the control's variables, `pays` is not asked */
    void *data;        /* the back end's own, kept from one call to the next */
    /* The glue's: the stage as `replan` gives it, for when only the looseness of a box may have failed the test. */
    struct StageSite *unplanned;
} StageSite;

typedef struct {
    const char *name;           /* as in --target */
    const char *const *headers; /* that the host file includes, such as "aecute/cpu.h"; NULL ends them */

    FusionStyle fusion;
    /* Whether a small constant that every call passes is planned for. Loops that it shortens are no longer axes, which
     * a target with many workers would miss. */
    bool takes_passed_constants;

    /* Whether `run` needs the narrowest boxes, so that `inspect` always runs, and not only after a failed test. */
    bool copies_arrays;
    /* Otherwise, the name of a function of the arrays and their number that says whether `inspect` is worth running
     * first. May be NULL. */
    const char *wants_inspection;

    /* Called once for each kernel, before anything else, with no stage and the kernel's prefix. It may print at file
     * scope and add statements to the plan. Each stage's site starts with the `data` that it leaves. May be NULL. */
    void (*prepare)(StageSite *site);

    /* Whether the target is the host itself and gains nothing from the stage's plan. `original` then runs in line, with
     * no guards, and that is no fallback. May be NULL. */
    bool (*runs_in_line)(const Stage *stage);
    /* For a target that needs no plan to run a stage: one with no obstacle and no guard, to stand in for it. May be
     * NULL. */
    const Stage *(*replan)(Ir *ir, const Stage *stage);
    /* Why the target cannot run a stage that has no obstacle, in the user's names; or NULL. May be NULL. */
    const char *(*decline)(StageSite *site);
    /* Prints at file scope, before the kernel's function, what `run` needs. */
    void (*define)(StageSite *site);
    /* Prints the statements that run all the tiles and merge their partials into the totals. In scope are the
     * variables of the control, the setup and reductions->before, and (see <aecute/core.h>):
     *
     *     AeLaunch ae_launch;
     *     AeArray ae_arrays[];    in the order of stage->arrays; a null pointer if there are none
     *     AeBand ae_band; */
    void (*run)(StageSite *site);
    /* For a target that runs parts of the control itself. Both get the site of `prepare`, and may be NULL. The first
     * prints at file scope, after the kernel's stages are defined. The second is asked about each statement of the
     * control but stages, as a printer's hook is. */
    void (*define_control)(StageSite *site);
    bool (*print_control)(StageSite *site, const Stmt *stmt);
    /* Prints at file scope, after the last kernel; it may add device files. May be NULL. */
    void (*finish)(Printer *printer, const char *stem, GPtrArray *device_files);
    /* Sentences for --explain on how a stage that has no obstacle is vectorised, or why not. May be NULL. */
    GPtrArray *(*explain)(Ir *ir, const Stage *stage);
    /* Before --explain: adds to the stages' `remarks` what the target makes of the plan as a whole. May be NULL. */
    void (*leave_remarks)(Ir *ir, const Plan *plan);
} Backend;

/* For `run`, while the user's memory is as it was: falls back if the C text `condition` holds, because of the C string
 * `reason`, which may be evaluated only then. */
void print_fall_back_if(StageSite *site, const char *condition, const char *reason);
