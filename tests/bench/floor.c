/* Peak arithmetic and copying. This file is compiled for the machine's own instruction set, with contraction. */
#include "tests/bench/floor.h"

#include <string.h>
#if defined(__SSE__)
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define LANES 16
#define STREAM _mm512_stream_ps
#elif defined(__AVX__)
#define LANES 8
#define STREAM _mm256_stream_ps
#elif defined(__SSE__)
#define LANES 4
#define STREAM _mm_stream_ps
#else
#define LANES 4
#define STREAM(address, value) (*(Vector *)(address) = (value))
#endif

typedef float Vector __attribute__((vector_size(LANES * sizeof(float)), may_alias));

/* Enough independent sums to hide the latency of two pipes, and few enough for 16 registers. */
enum { CHAINS = 12 };

double multiply_adds(int h, int w, int k)
{
    return (double)(h - 2 * k) * (w - 2 * k) * (2 * k + 1) * (2 * k + 1);
}

void floor_arithmetic(int h, int w, int k, const void *in, const void *c, void *out)
{
    (void)c;
    const Vector *operands = in;
    Vector factor = operands[CHAINS], term = operands[CHAINS + 1], sums[CHAINS];
#pragma GCC unroll 12
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = operands[chain];
    for (long steps = (long)(multiply_adds(h, w, k) / (LANES * CHAINS)); steps > 0; steps--) {
#pragma GCC unroll 12
        for (int chain = 0; chain < CHAINS; chain++)
            sums[chain] = sums[chain] * factor + term;
    }
#pragma GCC unroll 12
    for (int chain = 0; chain < CHAINS; chain++)
        ((Vector *)out)[chain] = sums[chain];
}

static void copy_remainder(size_t count, const float *in, float *out)
{
    size_t done = count - count % LANES;
    memcpy(out + done, in + done, (count - done) * sizeof(float));
}

void floor_copy(int h, int w, int k, const void *in, const void *c, void *out)
{
    (void)k, (void)c;
    size_t count = (size_t)h * w;
    /* Volatile, or the loop becomes a call of memcpy, which chooses its own kind of store. */
    for (size_t i = 0; i < count / LANES; i++)
        ((volatile Vector *)out)[i] = ((const Vector *)in)[i];
    copy_remainder(count, in, out);
}

void floor_stream(int h, int w, int k, const void *in, const void *c, void *out)
{
    (void)k, (void)c;
    size_t count = (size_t)h * w;
    for (size_t i = 0; i < count / LANES; i++)
        STREAM((float *)out + i * LANES, ((const Vector *)in)[i]);
    copy_remainder(count, in, out);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
