/* How a work-item finds its tile, adds to what others add to, and reports a failed check. */
#ifndef AECUTE_OPENCL_C_STAGE_H
#define AECUTE_OPENCL_C_STAGE_H

/* The parameters with which every kernel starts. */
#define AE_STAGE(Inputs, Totals)                                                                                \
    const Inputs ae_inputs, const AeGrid ae_grid, __global Totals *ae_partials, __global AeFailure *ae_failure, \
        __global uint *ae_queue, __global char *ae_scratch, __local Totals *ae_shares, __local long *ae_staged
#define AE_RETURN_IF_IDLE \
    if (ae_grid.idle)     \
    return
#define AE_VIEW(number) __global char *ae_buffer##number, const long ae_offset##number
#define AE_BASE(T, number) ((__global T *)(ae_buffer##number + ae_offset##number))

#define AE_ITEM (get_local_id(1) * get_local_size(0) + get_local_id(0))
#define AE_ITEMS (get_local_size(1) * get_local_size(0))
#define AE_OWN_SCRATCH (ae_scratch + (get_group_id(0) * AE_ITEMS + AE_ITEM) * ae_grid.scratch_bytes)

typedef struct {
    long first[4], end[4];
} AeTile;

/* Bit i of `carrying` is set if axis i carries. The last such axis has the place that is left of the wave's sum, and
 * if there is no such place the tile is empty. */
AE_INLINE void ae_find_tile(AeTile *tile, const AeGrid grid, long number, const int rank, const int carrying)
{
    const int last = 31 - clz(carrying);
    long place[4], rest = grid.wave;
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (axis == last)
            continue;
        place[axis] = axis ? number % grid.count[axis] : number;
        number = axis ? number / grid.count[axis] : 0;
        rest -= (carrying >> axis & 1) * place[axis];
    }
    for (int axis = 0; axis < rank; axis++) {
        const bool missing = axis == last && (rest < 0 || rest >= grid.count[axis]);
        tile->first[axis] = grid.first[axis] + (missing ? 0 : axis == last ? rest : place[axis]) * grid.size[axis];
        tile->end[axis] = tile->first[axis] + (missing ? 0 : min(grid.size[axis], grid.end[axis] - tile->first[axis]));
    }
}

/* A queue, if there is one, holds the count of the tiles that were claimed, and then all their numbers in turn. */
#define AE_IN_TURN(turn) (ae_queue ? ae_queue[1 + (turn)] : (turn))
#define AE_FIND_TILE(rank, carrying) \
    AeTile ae_tile;                  \
    ae_find_tile(&ae_tile, ae_grid, AE_IN_TURN(ae_grid.skipped + get_group_id(0)), rank, carrying)

/* In place of that, for a work-item that runs tiles until none is left. Without a queue it has just its own. */
#define AE_CLAIMS(rank)       \
    AeTile ae_tile;           \
    const int ae_rank = rank; \
    long ae_turn = -1
#define ae_claim_tile()                                                                \
    ((ae_queue ? (ae_turn = atomic_inc(ae_queue)) < ae_grid.queued                     \
               : ae_turn < 0 && (ae_turn = ae_grid.skipped + get_group_id(0)) >= 0) && \
     (ae_find_tile(&ae_tile, ae_grid, AE_IN_TURN(ae_turn), ae_rank, 0), true))

#define ae_tile_first(axis) ae_tile.first[axis]
#define ae_tile_end(axis) ae_tile.end[axis]
#define ae_band_first(axis) ae_grid.first[axis]
#define ae_band_end(axis) ae_grid.end[axis]
#define ae_tile_size(axis) ae_grid.size[axis]
#define ae_streaming() (ae_grid.streaming != 0)
#define ae_local_memory() 0UL
#define ae_staging_room() ae_grid.staged_bytes
#define ae_item(dimension) ((long)get_local_id(dimension))
#define ae_items(dimension) ((long)get_local_size(dimension))
#define ae_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define ae_raise(flag) atomic_or(&(flag), 1)

/* The first failure is the one that is told. */
AE_INLINE void ae_record_failure(__global AeFailure *failure, int check, const long *shown)
{
    if (atomic_cmpxchg(&failure->check, 0, check) == 0)
        for (int value = 0; value < AE_SHOWN_VALUES; value++)
            failure->shown[value] = shown[value];
}

#ifdef __clang__
#define AE_ROLLED _Pragma("clang loop unroll(disable) vectorize_width(1) interleave_count(1)")
#else
#define AE_ROLLED
#endif
#define AE_UNROLLED _Pragma("unroll")
#ifdef INTELFPGA_CL
#define AE_INDEPENDENT _Pragma("ivdep")
#else
#define AE_INDEPENDENT
#endif

/* Atomic sums. OpenCL 1.2 adds only whole integers, so the others exchange the word that holds them. */

#define AE_DEFINE_ADD(name, T, Word, exchange)                                       \
    AE_INLINE void name(__global char *address, T addend)                            \
    {                                                                                \
        const size_t excess = (size_t)address % sizeof(Word);                        \
        volatile __global Word *word = (volatile __global Word *)(address - excess); \
        union {                                                                      \
            Word word;                                                               \
            T parts[sizeof(Word) / sizeof(T)];                                       \
        } sum;                                                                       \
        Word expected, found = exchange(word, (Word)0, (Word)0);                     \
        do {                                                                         \
            sum.word = expected = found;                                             \
            sum.parts[excess / sizeof(T)] += addend;                                 \
        } while ((found = exchange(word, expected, sum.word)) != expected);          \
    }

AE_DEFINE_ADD(ae_add_8, uchar, uint, atomic_cmpxchg)
AE_DEFINE_ADD(ae_add_16, ushort, uint, atomic_cmpxchg)
AE_DEFINE_ADD(ae_add_float, float, uint, atomic_cmpxchg)
#define ae_add_32(address, addend) atomic_add((volatile __global uint *)(address), (uint)(addend))
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define ae_add_64(address, addend) atom_add((volatile __global ulong *)(address), (ulong)(addend))
#ifdef AE_HAS_DOUBLE
AE_DEFINE_ADD(ae_add_double, double, ulong, atom_cmpxchg)
#endif
#else /* The runtime gives such stages the single shape. */
#define ae_add_64(address, addend) 0
#define ae_add_double(address, addend) 0
#endif

/* Hints for vector code, which take effect where the device is an x86 processor. */

#if defined(__clang__) && defined(__x86_64__)
#define ae_prefetch(address) __builtin_prefetch((const void *)(size_t)(address))
#define ae_stream(T, lanes, address, vector, wanted)                                           \
    do {                                                                                       \
        __global T *ae_address = (address);                                                    \
        const T##lanes ae_streamed = (vector);                                                 \
        if ((size_t)ae_address & ((sizeof(T##lanes) - 1) | ((size_t)(wanted) - 1)))            \
            ae_prefetch((size_t)ae_address + 1280), vstore##lanes(ae_streamed, 0, ae_address); \
        else                                                                                   \
            __builtin_nontemporal_store(ae_streamed, (__global T##lanes *)ae_address);         \
    } while (0)
#define ae_fence() __asm__ __volatile__("sfence" ::: "memory")
#else
#define ae_prefetch(address) ((void)0)
#define ae_stream(T, lanes, address, vector, wanted) vstore##lanes(vector, 0, address)
#define ae_fence() ((void)0)
#endif

#endif
