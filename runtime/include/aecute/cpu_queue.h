/* Time tiling. The launches of a time loop are not run as they come but queued, each with the elements that its
 * iterations touch. From the real addresses the runtime slants each launch against the earlier ones, and then takes one
 * cache-sized tile after another through all of them. */
#ifndef AECUTE_CPU_QUEUE_H
#define AECUTE_CPU_QUEUE_H

#include <aecute/cpu.h>

/* A level is a dimension of the arrays, counted from the last. */
enum { AE_LEVELS = 5 };

/* On one dimension, iteration i of `axis` touches scale * i + least to scale * i + most. The scale may be negative.
 * With 0, all iterations may touch least to most. */
typedef struct {
    int axis, scale;
    ae_index least, most;
} AeReach;

/* Some accesses to one array. */
typedef struct {
    int array; /* among the launch's */
    _Bool writes;
    AeReach reach[AE_LEVELS]; /* for each dimension */
} AeTouch;

typedef struct {
    const AeCpuStage *stage; /* no axis carries, and it has no totals */
    const AeBand *band;
    const AeArray *arrays;
    const void *inputs;
    const AeTouch *touches;
    int touch_count;
    int axes[AE_LEVELS]; /* the band's axis that walks each level, or -1 */
} AeSweep;

/* One for each run of a time loop. All but `launch` starts as 0. */
typedef struct {
    AeLaunch *launch;
    int pending;
    int setbacks; /* times in a row that a launch was queued to no gain */
    struct AeQueued *queued;
} AeCpuQueue;

/* Whether a launch should go through ae_cpu_enqueue. If not, nothing is pending. */
_Bool ae_cpu_should_queue(AeCpuQueue *queue, const AeArray *arrays, int count);
/* Copies what it needs. */
void ae_cpu_enqueue(AeCpuQueue *queue, const AeSweep *sweep);
/* Runs all that is pending. */
void ae_cpu_drain(AeCpuQueue *queue);
/* The same, at the end of the loop. */
void ae_cpu_close_queue(AeCpuQueue *queue);
/* Drains the queue if it may hold a store to these bytes or, if the host `stores` to them, a load. */
void ae_cpu_settle(AeCpuQueue *queue, const void *address, ae_index bytes, _Bool stores);

AE_INLINE void *ae_cpu_settled(AeCpuQueue *queue, const void *address, ae_index bytes, _Bool stores)
{
    if (queue->pending)
        ae_cpu_settle(queue, address, bytes, stores);
    return (void *)address;
}

/* For the host's code within the loop, where the queue is `ae_queue`. */
#define ae_cpu_before_load(address, bytes) ae_cpu_settled(&ae_queue, address, bytes, 0)
#define ae_cpu_before_store(address, bytes) ae_cpu_settled(&ae_queue, address, bytes, 1)
#define ae_cpu_before_stage() (ae_queue.pending ? ae_cpu_drain(&ae_queue) : (void)0)

#endif
