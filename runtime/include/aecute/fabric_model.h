/* The modelled fabric: its limits, and the one table of costs for generated and hand-written programs alike.
 * docs/simulator.md gives the basis of each entry. Change one only for a published figure. */
#pragma once

enum {
    AE_DEFAULT_WIDTH = 64,
    AE_DEFAULT_HEIGHT = 64,
    AE_MAX_WIDTH = 750,
    AE_MAX_HEIGHT = 994,
    AE_CLOCK_MHZ = 850,

    AE_PE_BYTES = 48 * 1024,
    AE_PE_DATA_BYTES = AE_PE_BYTES - 8 * 1024, /* the rest is for code and stack */
    AE_COLORS = 24,
    AE_QUEUES = 8,    /* of a core, each way */
    AE_TRANSFERS = 6, /* that run beside a core's work */

    AE_WAVELET_BYTES = 4,
    AE_ROUTER_DEPTH = 4,
    AE_OUTPUT_DEPTH = 4,
    AE_INPUT_DEPTH = 14,
    AE_MAX_DEPTH = 1024,
    AE_HOP_CYCLES = 1,
    AE_RAMP_CYCLES = 2,

    AE_HOST_CHANNELS = 16,
    AE_HOST_WAVELETS_PER_100_CYCLES = 26, /* on one channel */
    AE_HOST_TRANSACTION_CYCLES = 170000,
};

/* Cycles for one scalar operation. */
enum {
    AE_SCALAR = 2, /* arithmetic, compare, select, min, max, move, branch, loop step, send, receive */
    AE_INTEGER_MULTIPLY = 8,
    AE_FLOAT_DIVIDE = 30, /* and square root */
    AE_INTEGER_DIVIDE = 40,
    AE_DOUBLE = 60,
    AE_MATH = 100, /* the rest of <math.h> */
};

/* A vector operation on n elements takes AE_VECTOR_SETUP + n / width cycles; a transfer, that and 1 for each wavelet.
 */
enum {
    AE_VECTOR_SETUP = 20,
    AE_WIDTH_NARROW = 8, /* 8- and 16-bit add, logic, compare, select, min, max, move */
    AE_WIDTH_WORD = 4,   /* float add, subtract, min, max; 32-bit move */
    AE_WIDTH_SINGLE = 1, /* the rest, and everything whose innermost stride is not 1 */
};
