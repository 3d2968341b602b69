/* The device's copies of the host's memory, which last from a kernel's entry to its end. They are found by address, so
 * it does not matter through which pointer a stage reaches them. */
#pragma once

#include "runtime/opencl/device.h"
#include "runtime/opencl/runs.h"

/* A buffer that stands for some runs of the host's addresses. No two have an address in common. */
typedef struct Mirror {
    struct Mirror *next;
    Runs extent;
    ae_index *offsets; /* in the buffer, of each run of the extent */
    ae_index bytes;
    cl_mem buffer;

    /* The rest is unused if the buffer is the host's memory itself. */
    char *shadow;  /* laid out as the buffer: what last crossed. Then as much room again, for what is fetched */
    Runs present;  /* the buffer has the value of these */
    Runs stored;   /* the device has certainly stored these */
    Runs touched;  /* it may have stored these, and has if they differ from the shadow */
    Runs unwanted; /* AE_SCRATCH */
} Mirror;

typedef struct {
    Device *device;
    Mirror *mirrors;
    bool in_place;
    Runs crossed[2]; /* for the report: out, and in */
} Memory;

/* The mirror that holds all of `wanted`, made or merged from others if need be. NULL if there is no room. */
Mirror *ae_mirror_for(Memory *memory, const Runs *wanted, const char *name);
ae_index ae_mirror_offset(const Mirror *mirror, ae_index address);
/* Drops all mirrors, with whatever has not been fetched. */
void ae_mirrors_free(Memory *memory);

/* Sends what the device lacks of `wanted`. False, with the reason set, if the host's memory cannot be read. */
bool ae_mirror_send(Memory *memory, Mirror *mirror, const Runs *wanted);
/* Brings the host up to date within `range`. */
void ae_mirror_fetch(Memory *memory, Mirror *mirror, Hull range);

/* A stage's kernel parameters for one base. */
typedef struct {
    cl_mem buffer;
    cl_long offset;
    bool owned; /* by the launch */
} View;

/* Puts what the stage reads on the device. False, with the reason set, if that cannot be done. */
bool ae_views_open(Memory *memory, const AeClStage *stage, const AeArray *arrays, const ae_index *regions, View *views);
/* Once the stage has been started. */
void ae_views_note_stores(Memory *memory, const AeClStage *stage, const AeArray *arrays, const ae_index *regions);
void ae_views_close(const AeClStage *stage, View *views);
