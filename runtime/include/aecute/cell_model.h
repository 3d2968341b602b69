/* What the model of the Cell adds to the SDK's two headers: its figures, a way to embed SPE programs, and their memory
 * and clock. Generated code includes this before the user's text, so it needs no header of the C library. With
 * AECUTE_CELL_SDK defined, all that is left is what hardware needs. */
#ifndef AECUTE_CELL_MODEL_H
#define AECUTE_CELL_MODEL_H

enum { AE_CELL_SPES = 8, AE_LOCAL_STORE = 256 * 1024, AE_CELL_LINE = 128, AE_MFC_QUEUE = 16, AE_MFC_TAGS = 32 };

/* Times are in cycles of 3.2 GHz. */
enum {
    AE_CELL_MEGAHERTZ = 3200,
    AE_MEMORY_MEGABYTES = 22000, /* a second, for all SPEs together */
    AE_PORT_BYTES = 8,           /* a cycle, each way: 25.6 GB/s */
    AE_DMA_LATENCY = 320,
    AE_DMA_ISSUE = 13,
    AE_SIGNAL_LATENCY = 480,
    AE_PPE_LATENCY = 18560, /* each way between the PPE and an SPE */
    AE_SPU_DOUBLE = 7,
    AE_SPU_MISPREDICTION = 18,
    /* The SPU has no instruction for these. They are estimates of the sequences that stand in. */
    AE_SPU_MULTIPLY = 5,
    AE_SPU_FLOAT_DIVIDE = 8,
    AE_SPU_INTEGER_DIVIDE = 40,
    AE_SPU_MATH = 40,
};

#ifdef AECUTE_CELL_SDK

#define AE_WORK(arithmetic, moves) ((void)0)
#define ae_spu_allocate(bytes) memalign(AE_CELL_LINE, bytes)
#define ae_spu_tolerate_races() ((void)0)
#define ae_spu_offset(pointer) ((unsigned)(__UINTPTR_TYPE__)(pointer))
#define ae_spu_clock() 0
#define ae_spu_trace_tile(rank, tile, begin) ((void)(begin))

#else

/* An SPE program. In the model its static variables are the host's, and so no part of a local store. */
typedef struct {
    int (*main)(unsigned long long speid, unsigned long long argp, unsigned long long envp);
    unsigned code_bytes; /* of the local store that the program itself would take */
} AeSpuImage;

/* The initialiser of an spe_program_handle_t at file scope, in place of what ppu-embedspu makes. */
#define AE_SPU_EMBEDDED(main, code_bytes) {3 * sizeof(void *), &(AeSpuImage){main, code_bytes}, 0}

/* Native code takes no modelled time, so a program says what it does. An SPE issues one arithmetic operation and one
 * load, store or shuffle in a cycle. */
extern unsigned long long ae_spu_work;
#define AE_WORK(arithmetic, moves) ((void)(ae_spu_work += AE_GREATER((long long)(arithmetic), (long long)(moves))))
#define AE_GREATER(a, b) (unsigned long long)((a) > (b) ? (a) : (b))

/* Local store, aligned to a line, until the program ends. */
void *ae_spu_allocate(unsigned bytes);
/* Where such memory lies in the local store: another SPE reaches its own like at spe_ls_area_get plus this. */
unsigned ae_spu_offset(const void *pointer);
/* From here on a get may race with a put. The bytes that they share arrive as AE_POISON. */
void ae_spu_tolerate_races(void);
/* The SPE's cycles so far; and for AECUTE_TRACE, that it has run an AeTile since `begin`. */
unsigned long long ae_spu_clock(void);
void ae_spu_trace_tile(int rank, const void *tile, unsigned long long begin);

/* What a buffer holds while a get into it is in flight. */
enum { AE_POISON = 0xA5 };

/* Since the program began, over all SPEs. */
typedef struct {
    long long cycles;                    /* by the PPE's clock */
    long long work_cycles, stall_cycles; /* stalls are waits for transfers */
    long long transfers, list_elements;
    long long bytes_in, bytes_out; /* from and to main memory */
    long long bytes_passed;        /* from one local store to another */
} AeCellCounts;

AeCellCounts ae_cell_counts(void);

#endif

#endif
