/* Entering and leaving a kernel, and falling back. */
#include "runtime/core/clock.h"
#include "runtime/core/record.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void ae_launch_begin(AeLaunch *launch, AeKernel *kernel)
{
    int saved_errno = errno;
    Record *record = __atomic_load_n(&kernel->record, __ATOMIC_ACQUIRE);
    if (!record)
        record = ae_report_enrol(kernel);
    /* gcc would clear the whole of it with a string instruction, which is slow beside a tiny launch. */
    memset(launch, 0, offsetof(AeLaunch, tile_size));
    launch->record = record;
    launch->reporting = record->settings->report;
    launch->verifying = record->settings->verify;
    launch->tracing = record->settings->trace;
    launch->retiled = record->tile[0] >= 0;
    launch->saved_errno = saved_errno;
    if (launch->reporting || launch->tracing)
        memset(launch->tile_size, 0, sizeof launch->tile_size);
    if (launch->reporting) {
        ae_report_add(launch, "launches", 1);
        launch->started = ae_seconds();
    }
}

void ae_launch_end(AeLaunch *launch)
{
    if (launch->reporting) {
        ae_report_seconds(launch, ae_seconds() - launch->started);
        if (launch->whole_tiles)
            ae_report_tiles(launch, launch->whole_tiles);
    }
    if (launch->temporaries)
        ae_free_temporaries(launch);
    errno = launch->saved_errno;
}

void ae_fall_back(AeLaunch *launch, const char *reason)
{
    Record *record = launch->record;
    const AeKernel *kernel = record->kernel;
    ae_verify_discard(launch);
    if (!launch->fell_back)
        ae_report_add(launch, "fallbacks", 1);
    launch->fell_back = true;
    if (record->settings->fallback == FALLBACK_ERROR)
        ae_stop("%s:%d: kernel '%s' would fall back to the original code, and AECUTE_FALLBACK is 'error': %s",
                kernel->file, kernel->line, kernel->name, reason);
    if (record->settings->fallback == FALLBACK_NOTE && !atomic_exchange(&record->noted, true))
        fprintf(stderr, "aecute: note: %s:%d: kernel '%s' falls back to the original code: %s\n", kernel->file,
                kernel->line, kernel->name, reason);
}

void ae_fall_back_on_overlap(AeLaunch *launch)
{
    const AeArray *first = launch->culprits[0], *second = launch->culprits[1];
    const char *verb = second && first->flags & second->flags & AE_ARRAY_EXACT ? "overlaps" : "may overlap";
    char reason[512] = "";
    /* Formatting would cost a tiny launch more than its work. */
    if (launch->record->settings->fallback != FALLBACK_QUIET && !atomic_load(&launch->record->noted)) {
        if (!second)
            snprintf(reason, sizeof reason, "the extent of '%s' is not known; give it with AE_SHAPE", first->name);
        else if (first == second)
            snprintf(reason, sizeof reason, "rows of '%s', which is written, overlap one another", first->name);
        else
            snprintf(reason, sizeof reason, "'%s', which is written, %s '%s'", first->name, verb, second->name);
    }
    ae_fall_back(launch, reason);
}
