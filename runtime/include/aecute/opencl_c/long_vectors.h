/* OpenCL's vectors end at 16 lanes, which fill only half of a 64-byte register with 16-bit numbers. Where clang
 * compiles for such a processor, these are the types of 32 lanes, with those of the built-ins that vector code uses.
 * Overloading a built-in's own name would hide it, where clang declares them on demand. */
#ifndef AECUTE_OPENCL_C_LONG_VECTORS_H
#define AECUTE_OPENCL_C_LONG_VECTORS_H

#if defined(AE_SHAPE_VECTOR) && AE_FLOAT_LANES >= 16 && defined(__clang__) && defined(__x86_64__)
#define AE_LONG_VECTORS

#define AE_BUILT_IN static inline __attribute__((overloadable, always_inline))

#define AE_DEFINE_MOVES(T, space)                                     \
    AE_BUILT_IN T##32 vload32(size_t index, const space T *from)      \
    {                                                                 \
        return AE_PACKED(space, T##32, from, index * sizeof(T##32));  \
    }                                                                 \
    AE_BUILT_IN void vstore32(T##32 value, size_t index, space T *to) \
    {                                                                 \
        AE_PACKED(space, T##32, to, index * sizeof(T##32)) = value;   \
    }

#define AE_DEFINE_TYPE(T, Mask)                                           \
    AE_DEFINE_MOVES(T, __global)                                          \
    AE_DEFINE_MOVES(T, __local)                                           \
    AE_DEFINE_MOVES(T, __private)                                         \
    AE_BUILT_IN T##32 vload32(size_t index, const __constant T *from)     \
    {                                                                     \
        return AE_PACKED(__constant, T##32, from, index * sizeof(T##32)); \
    }                                                                     \
    AE_BUILT_IN T##32 ae_select32(T##32 no, T##32 yes, Mask##32 mask)     \
    {                                                                     \
        return mask ? yes : no;                                           \
    }                                                                     \
    AE_BUILT_IN T##32 ae_min32(T##32 a, T##32 b)                          \
    {                                                                     \
        return b < a ? b : a;                                             \
    }                                                                     \
    AE_BUILT_IN T##32 ae_max32(T##32 a, T##32 b)                          \
    {                                                                     \
        return b > a ? b : a;                                             \
    }

#define AE_DEFINE_INTEGERS(T)                                   \
    typedef T T##32 __attribute__((ext_vector_type(32)));       \
    typedef u##T u##T##32 __attribute__((ext_vector_type(32))); \
    AE_DEFINE_TYPE(T, T)                                        \
    AE_DEFINE_TYPE(u##T, T)                                     \
    AE_BUILT_IN u##T##32 ae_abs32(T##32 a)                      \
    {                                                           \
        const u##T##32 bits = __builtin_astype(a, u##T##32);    \
        return a < (T)0 ? -bits : bits;                         \
    }                                                           \
    AE_BUILT_IN int ae_any32(T##32 mask)                        \
    {                                                           \
        return any(mask.lo | mask.hi);                          \
    }                                                           \
    AE_BUILT_IN int ae_all32(T##32 mask)                        \
    {                                                           \
        return all(mask.lo & mask.hi);                          \
    }

#define AE_REVERSED(vector)                                                                                         \
    ({                                                                                                              \
        const __auto_type ae_lanes = (vector);                                                                      \
        __builtin_shufflevector(ae_lanes, ae_lanes, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, \
                                15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);                              \
    })

AE_DEFINE_INTEGERS(char)
AE_DEFINE_INTEGERS(short)
AE_DEFINE_INTEGERS(int)
AE_DEFINE_INTEGERS(long)

#endif
#endif
