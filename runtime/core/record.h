/* What the files of the runtime's core share. */
#pragma once

#include <aecute/core.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_FIELDS = 48, MAX_TILE_EXTENTS = 12 };

typedef enum { FALLBACK_NOTE, FALLBACK_QUIET, FALLBACK_ERROR } FallbackPolicy;

typedef struct {
    FallbackPolicy fallback;
    bool verify, trace;
    const char *report; /* an absolute path, or NULL */
    const char *tiles;  /* AECUTE_TILE, known to be well formed; or NULL */
} Settings;

/* Read from the environment at the first call. A malformed variable stops the program. */
const Settings *ae_settings(void);
/* Fills in the extents that `tiles` gives for a kernel. Returns false if the text is malformed. */
bool ae_parse_tiles(const char *tiles, const char *kernel, ae_index extents[MAX_TILE_EXTENTS]);

typedef struct {
    const char *name;
    ae_index value;
    char *json; /* if set, it is reported, and `value` is its weight */
} Field;

/* What is known of a kernel that has been launched. It lasts until exit. */
typedef struct AeRecord {
    const AeKernel *kernel;
    const Settings *settings;
    ae_index tile[MAX_TILE_EXTENTS]; /* from AECUTE_TILE; -1 where it says nothing */
    atomic_bool noted;               /* a fallback, on stderr */
    atomic_long heaviest_whole;      /* one more than the work of what ae_report_whole_tile has reported */
    _Atomic(struct AeKnownApart *) known_apart;
    /* The rest is guarded by the report's lock. */
    struct AeRecord *next;
    double seconds;
    int field_count;
    Field fields[MAX_FIELDS];
} Record;

/* The kernel's record, which the first call makes. */
Record *ae_report_enrol(AeKernel *kernel);
void ae_report_seconds(AeLaunch *launch, double seconds);
/* Writes AECUTE_REPORT as it stands, if a kernel has been launched. */
void ae_report_write(void);
#define UNWRITABLE_REPORT "cannot write AECUTE_REPORT to '%s': %s"

/* Zeroed. Stops the program if there is no memory. */
void *ae_allocate(size_t count, size_t bytes);

/* temporary.c */
void ae_free_temporaries(AeLaunch *launch);
