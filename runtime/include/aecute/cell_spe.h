/* What the SPE program of generated code needs. Like core.h, it includes no header of the C library. */
#ifndef AECUTE_CELL_SPE_H
#define AECUTE_CELL_SPE_H

#include <aecute/cell_stage.h>
#include <aecute/vector.h>

/* All that the runtime keeps on one SPE. */
typedef struct AeSpe AeSpe;

/* A region in the local store. Element (i0, i1, ...) of the array is data[origin + the sum of i[d] * pitch[d]], and the
 * last pitch is 1. */
typedef struct {
    void *data;
    _Bool *stored; /* of a marked region: set for each element that the tile stores */
    ae_index origin, pitch[AE_MAX_RANK];
} AeCellView;

#define AE_EXECUTE_PARAMETERS                                                                \
    AeSpe *ae_spe AE_MAY_GO_UNUSED, AE_OF_TILE, const AeCellView *ae_views AE_MAY_GO_UNUSED, \
        void *ae_partials AE_MAY_GO_UNUSED
typedef void AeCellExecute(AE_EXECUTE_PARAMETERS);

typedef struct {
    AeCellAccess *access;
    /* Whether the tile uses the element of a trimmed region at these indices. */
    _Bool (*uses)(const void *inputs, const AeTile *tile, int region, const ae_index *indices);
    AeCellExecute *execute_resident; /* needs every region in the local store; may be NULL */
    AeCellExecute *execute_anywhere;
    void (*merge)(const void *inputs, void *totals, const void *partials);
} AeSpeStage;

/* Serves the PPE's launches until it is told to end. */
int ae_spe_serve(const AeSpeStage *const *stages, unsigned long long argp);

#ifdef AECUTE_CELL_SDK
#define AE_DEFINE_PROGRAM(name, stages)                                                  \
    int main(unsigned long long speid, unsigned long long argp, unsigned long long envp) \
    {                                                                                    \
        return (void)speid, (void)envp, ae_spe_serve(stages, argp);                      \
    }
#else
#define AE_DEFINE_PROGRAM(name, stages)                                                                \
    static int name##_main(unsigned long long speid, unsigned long long argp, unsigned long long envp) \
    {                                                                                                  \
        return (void)speid, (void)envp, ae_spe_serve(stages, argp);                                    \
    }                                                                                                  \
    AE_DECLARE_PROGRAM(name) = AE_SPU_EMBEDDED(name##_main, AE_SPE_CODE);
#endif

/* An element of a region, in its view or else through the cache. The first returns `value`. */
void *ae_region_read(AeSpe *spe, int region, const ae_index *indices, void *value);
void ae_region_write(AeSpe *spe, int region, const ae_index *indices, const void *value);
#define AE_REGION_READ(T, region, ...) (*(T *)ae_region_read(ae_spe, region, (ae_index[]){__VA_ARGS__}, &(T){0}))
#define AE_REGION_WRITE(T, region, value, ...) ae_region_write(ae_spe, region, (ae_index[]){__VA_ARGS__}, &(T){value})
/* Of a resident region. It leaves `value` alone if the element is outside the view. */
void *ae_resident_read(AeSpe *spe, int region, const ae_index *indices, void *value);
#define AE_RESIDENT_READ(T, region, ...) (*(T *)ae_resident_read(ae_spe, region, (ae_index[]){__VA_ARGS__}, &(T){0}))

/* Before some turns of a loop, each with about so many accesses: has the region's view hold the box that follows, as a
 * first and a last index for each dimension. False if it cannot, or had better not. The view is valid until the next
 * call of any function here that names the region. */
_Bool ae_window(AeSpe *spe, int region, _Bool reads, ae_index turns, int accesses, const ae_index *bounds);
_Bool ae_is_resident(const AeSpe *spe, int region);
/* How many turns of a loop suit the windows; 0 under AECUTE_CELL_CACHE_ONLY. */
ae_index ae_strip_turns(const AeSpe *spe);
#define AE_STRIP_TURNS() ae_strip_turns(ae_spe)
#define AE_WINDOW(region, reads, turns, accesses, ...) \
    ae_window(ae_spe, region, reads, turns, accesses, (ae_index[]){__VA_ARGS__})
#define AE_IS_RESIDENT(region) ae_is_resident(ae_spe, region)
#define AE_VIEW_DATA(region) ae_views[region].data
#define AE_VIEW_MARKS(region) ae_views[region].stored
#define AE_VIEW_ORIGIN(region) ae_views[region].origin
#define AE_VIEW_PITCH(region, dimension) ae_views[region].pitch[dimension]

/* Any other memory, through the cache. */
void *ae_memory_read(AeSpe *spe, ae_address address, void *value, int bytes);
void ae_memory_write(AeSpe *spe, ae_address address, const void *value, int bytes, _Bool is_long_double);
#define AE_MEMORY_READ(T, address) (*(T *)ae_memory_read(ae_spe, address, &(T){0}, sizeof(T)))
#define AE_MEMORY_WRITE(T, is_long_double, value, address) \
    ae_memory_write(ae_spe, address, &(T){value}, sizeof(T), is_long_double)

/* Local arrays. A release takes all that was reserved later with it. Scratch has effective addresses, but its first
 * part lies in the local store: ae_scratch_pointer says where, or gives NULL. */
void *ae_local_reserve(AeSpe *spe, ae_index bytes);
void ae_local_release(AeSpe *spe, void *memory);
ae_address ae_scratch_reserve(AeSpe *spe, ae_index bytes);
void ae_scratch_release(AeSpe *spe, ae_address memory);
void *ae_scratch_pointer(AeSpe *spe, ae_address address);
#define AE_SCRATCH_POINTER(address) ae_scratch_pointer(ae_spe, address)
#define AE_IS_LOCAL(address) (ae_scratch_pointer(ae_spe, address) != 0)
#define AE_LOCAL_RESERVE(bytes) ae_local_reserve(ae_spe, bytes)
#define AE_LOCAL_RELEASE(memory) ae_local_release(ae_spe, memory)
#define AE_SCRATCH_RESERVE(bytes) ae_scratch_reserve(ae_spe, bytes)
#define AE_SCRATCH_RELEASE(memory) ae_scratch_release(ae_spe, memory)

#define AE_MISPREDICT(branches) AE_WORK((branches) * AE_SPU_MISPREDICTION, 0)

#endif
