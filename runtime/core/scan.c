/* The pass over an index array that bounds the subscripts taken from it. */
#include "runtime/core/footprint.h"

#include <stdint.h>
#include <string.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* clang allows a function only one of the two attributes. */
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !__has_feature(address_sanitizer)
#define SCANNER __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define SCANNER AE_READS_ANY_OBJECT
#endif

/* Blocks of a constant length are what compilers vectorise at -O2. As unsigned, a negative index is the greatest. */
#define DEFINE_SCAN(name, T)                                                                \
    SCANNER static T name(const char *next, ae_index count, ae_index stride)                \
    {                                                                                       \
        enum { BLOCK = 128 / sizeof(T) };                                                   \
        T lanes[BLOCK] = {0}, value, greatest = 0;                                          \
        for (; stride == sizeof(T) && count >= BLOCK; count -= BLOCK, next += sizeof lanes) \
            for (int i = 0; i < BLOCK; i++) {                                               \
                memcpy(&value, next + i * sizeof(T), sizeof value);                         \
                lanes[i] = value > lanes[i] ? value : lanes[i];                             \
            }                                                                               \
        for (ae_index i = 0; i < count; i++) {                                              \
            memcpy(&value, next + i * stride, sizeof value);                                \
            greatest = value > greatest ? value : greatest;                                 \
        }                                                                                   \
        for (int i = 0; i < BLOCK; i++)                                                     \
            greatest = lanes[i] > greatest ? lanes[i] : greatest;                           \
        return greatest;                                                                    \
    }
DEFINE_SCAN(greatest_of_32, uint32_t)
DEFINE_SCAN(greatest_of_64, uint64_t)

ae_index ae_greatest_index(const void *base, ae_index offset, ae_index stride, ae_index first, ae_index last,
                           ae_index bytes)
{
    if (last < first)
        return 0;
    if (first <= -AE_FAR || last >= AE_FAR)
        return AE_UNKNOWN_INDEX;
    const char *start = (const char *)base + (offset + first * stride);
    ae_index count = last - first + 1;
    uint64_t greatest = bytes == 4 ? greatest_of_32(start, count, stride) : greatest_of_64(start, count, stride);
    return greatest <= (bytes == 4 ? INT32_MAX : AE_UNKNOWN_INDEX) ? (ae_index)greatest : AE_UNKNOWN_INDEX;
}
