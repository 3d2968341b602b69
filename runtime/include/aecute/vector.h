/* What vector code needs, on GNU C vectors. It comes before the user's text, so it includes no header of the C library
 * or of the compiler; and it is all macros, which cost no time to compile and take the instruction set and the
 * floating-point rules of the function that uses them. T is a vector type. Each vector argument is evaluated once. */
#ifndef AECUTE_VECTOR_H
#define AECUTE_VECTOR_H

#include <aecute/scalar.h>

/* Types, from ae_u8x2 to ae_f64x32, and 64 bytes */

#define AE_VECTOR(lane, bits, element, count) \
    typedef element ae_##lane##bits##x##count __attribute__((__vector_size__(bits / 8 * count)));
#define AE_VECTORS(count)                       \
    AE_VECTOR(u, 8, unsigned char, count)       \
    AE_VECTOR(i, 8, signed char, count)         \
    AE_VECTOR(u, 16, unsigned short, count)     \
    AE_VECTOR(i, 16, short, count)              \
    AE_VECTOR(u, 32, unsigned, count)           \
    AE_VECTOR(i, 32, int, count)                \
    AE_VECTOR(u, 64, unsigned long long, count) \
    AE_VECTOR(i, 64, long long, count)          \
    AE_VECTOR(f, 32, float, count)              \
    AE_VECTOR(f, 64, double, count)
AE_VECTORS(2)
AE_VECTORS(4)
AE_VECTORS(8)
AE_VECTORS(16)
AE_VECTORS(32)
AE_VECTOR(u, 8, unsigned char, 64)
AE_VECTOR(i, 8, signed char, 64)

#define AE_LANE_TYPE(T) __typeof__((T){0}[0])
#define AE_LANE_COUNT(T) ((int)(sizeof(T) / sizeof(AE_LANE_TYPE(T))))

/* Before a loop that the generator has already unrolled as far as it pays. gcc -O2 leaves it so anyway. */
#ifdef __clang__
#define AE_ROLLED _Pragma("clang loop unroll(disable) vectorize_width(1) interleave_count(1)")
#else
#define AE_ROLLED
#endif

/* Before a function that runs chains of scalars side by side. gcc -O3 would load them in vectors, and take those apart.
 */
#ifdef __clang__
#define AE_SCALAR_CHAINS
#else
#define AE_SCALAR_CHAINS __attribute__((__optimize__("no-tree-loop-vectorize")))
#endif

/* Values */

#ifdef __clang__
#define ae_splat(T, scalar)                                                                         \
    __extension__({                                                                                 \
        typedef AE_LANE_TYPE(T) ae_splatted __attribute__((__ext_vector_type__(AE_LANE_COUNT(T)))); \
        (T)(ae_splatted)(AE_LANE_TYPE(T))(scalar);                                                  \
    })
#define ae_shuffle(T, Indices, first, second, ...) ((T)__builtin_shufflevector(first, second, __VA_ARGS__))
#else
#define ae_splat(T, scalar) ((AE_LANE_TYPE(T))(scalar) - (T){0})
#define ae_shuffle(T, Indices, first, second, ...) __builtin_shuffle(first, second, (Indices){__VA_ARGS__})
#endif

#define ae_convert(T, vector) __builtin_convertvector(vector, T)

#define AE_BLEND(T, mask, then, otherwise) \
    ((T)(((__typeof__(mask))(then) & (mask)) | ((__typeof__(mask))(otherwise) & ~(mask))))
#define ae_select(T, mask, then, otherwise)    \
    __extension__({                            \
        __auto_type ae_mask = (mask);          \
        AE_BLEND(T, ae_mask, then, otherwise); \
    })

/* The lesser or the greater, as `order` is < or >; the second if neither is. */
#define ae_extreme(T, order, first, second)                          \
    __extension__({                                                  \
        T ae_first = (first), ae_second = (second);                  \
        ae_select(T, ae_first order ae_second, ae_first, ae_second); \
    })
/* The same, but as fmin and fmax, which prefer a number to a NaN. */
#define ae_extreme_number(T, order, first, second)                                                \
    __extension__({                                                                               \
        T ae_first = (first), ae_second = (second);                                               \
        ae_select(T, (ae_first order ae_second) | (ae_second != ae_second), ae_first, ae_second); \
    })

/* Signed has signed integer lanes as wide as those of T. */
#define ae_abs(T, Signed, vector)                                \
    __extension__({                                              \
        T ae_first = (vector);                                   \
        ae_select(T, (Signed)ae_first < 0, -ae_first, ae_first); \
    })
#define ae_copysign(T, Signed, magnitude, sign) \
    ((T)(((Signed)(magnitude) & ~(Signed)ae_splat(T, -0.0)) | ((Signed)(sign) & (Signed)ae_splat(T, -0.0))))

/* Exact for 32-bit integers. */
#define ae_quotient(T, Doubles, dividend, divisor) \
    ae_convert(T, ae_convert(Doubles, dividend) / ae_convert(Doubles, divisor))

/* Of a mask of so many bytes. */
#define ae_any8(mask) ((unsigned long long)(mask) != 0)
#define ae_any16(mask)                         \
    __extension__({                            \
        ae_u64x2 ae_halves = (ae_u64x2)(mask); \
        (ae_halves[0] | ae_halves[1]) != 0;    \
    })

/* Lane by lane: `scalar` is an expression of ae_lane */

#define AE_FOR_LANES(count) AE_ROLLED for (ae_index ae_lane = 0; ae_lane < (count); ae_lane++)

#define AE_EACH(T, wanted, scalar)                      \
    T ae_result = {0};                                  \
    AE_FOR_LANES(AE_LANE_COUNT(T))                      \
    if (wanted)                                         \
        ae_result[ae_lane] = (AE_LANE_TYPE(T))(scalar); \
    ae_result;
#define ae_each(T, scalar) __extension__({AE_EACH(T, 1, scalar)})
#define ae_each_active(T, mask, scalar)        \
    __extension__({                            \
        __auto_type ae_active = (mask);        \
        AE_EACH(T, ae_active[ae_lane], scalar) \
    })
#define ae_call1(T, function, first)               \
    __extension__({                                \
        T ae_first = (first);                      \
        AE_EACH(T, 1, function(ae_first[ae_lane])) \
    })
#define ae_call2(T, function, first, second)                           \
    __extension__({                                                    \
        T ae_first = (first), ae_second = (second);                    \
        AE_EACH(T, 1, function(ae_first[ae_lane], ae_second[ae_lane])) \
    })
#define ae_call3(T, function, first, second, third)                                       \
    __extension__({                                                                       \
        T ae_first = (first), ae_second = (second), ae_third = (third);                   \
        AE_EACH(T, 1, function(ae_first[ae_lane], ae_second[ae_lane], ae_third[ae_lane])) \
    })

/* As ae_each, unrolled. */
#define ae_gather(T, count, scalar) ((T){AE_LANES_##count(0, scalar)})
#define AE_LANES_1(lane, scalar)         \
    __extension__({                      \
        const ae_index ae_lane = (lane); \
        (void)ae_lane;                   \
        scalar;                          \
    })
#define AE_LANES_2(lane, scalar) AE_LANES_1(lane, scalar), AE_LANES_1(lane + 1, scalar)
#define AE_LANES_4(lane, scalar) AE_LANES_2(lane, scalar), AE_LANES_2(lane + 2, scalar)
#define AE_LANES_8(lane, scalar) AE_LANES_4(lane, scalar), AE_LANES_4(lane + 4, scalar)
#define AE_LANES_16(lane, scalar) AE_LANES_8(lane, scalar), AE_LANES_8(lane + 8, scalar)
#define AE_LANES_32(lane, scalar) AE_LANES_16(lane, scalar), AE_LANES_16(lane + 16, scalar)

/* Memory, at any alignment */

#define ae_load(T, address) ((T)AE_AT(T, address, 0))
#define ae_store(T, address, vector) ((void)(AE_AT(T, address, 0) = (vector)))

#define ae_prefetch(address) __builtin_prefetch(address)

/* AVX2 and AVX-512. Instructions are named in assembly, which unlike the builtins is the same for every compiler and
 * every width of vector. */

#define AE_TARGET_AVX2 __attribute__((__target__("avx2,fma,bmi,bmi2")))
#ifdef __clang__
#define AE_TARGET_AVX512 \
    __attribute__((__target__("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2"), __min_vector_width__(512)))
#else
#define AE_TARGET_AVX512 __attribute__((__target__("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2")))
#endif

/* Takes the line from another core's cache at once, rather than share it first. */
#define ae_prefetch_to_store(address) __asm__ __volatile__("prefetchw {(%0)|[%0]}" : : "r"(address))

/* `registers` is "x" for the instructions that AVX-512 lacks, since the user's flags may add its registers to "v". */
#define AE_RESULT_IN(registers, T, text, ...)                   \
    __extension__({                                             \
        T ae_output;                                            \
        __asm__(text : "=" registers(ae_output) : __VA_ARGS__); \
        ae_output;                                              \
    })
#define AE_RESULT_OF(T, text, ...) AE_RESULT_IN("v", T, text, __VA_ARGS__)
#define ae_instruction1(name, T, first) AE_RESULT_OF(T, name " {%1, %0|%0, %1}", "v"(first))
#define ae_instruction2(name, T, first, second) \
    AE_RESULT_OF(T, name " {%2, %1, %0|%0, %1, %2}", "v"(first), "v"(second))
/* The third operand is also the instruction's destination. */
#define ae_instruction3(name, T, first, second, third) \
    AE_RESULT_OF(T, name " {%2, %1, %0|%0, %1, %2}", "v"(first), "v"(second), "0"(third))
#define ae_round(name, mode, T, vector) \
    AE_RESULT_IN("x", T, name " {$" #mode ", %1, %0|%0, %1, " #mode "}", "x"(vector))

/* `sums` holds Words, each of which takes in the lanes that lie over it: 8 unsigned bytes, or 2 signed products. */
#define ae_add_bytes(T, Words, sums, terms) ((T)((Words)(sums) + ae_instruction2("vpsadbw", Words, terms, (T){0})))
#define ae_add_products(T, Words, sums, terms, factors) \
    ((T)((Words)(sums) + ae_instruction2("vpmaddwd", Words, terms, factors)))
#define ae_total(Words, sums)                                            \
    __extension__({                                                      \
        Words ae_words = (Words)(sums);                                  \
        AE_LANE_TYPE(Words) ae_sum = 0;                                  \
        for (int ae_word = 0; ae_word < AE_LANE_COUNT(Words); ae_word++) \
            ae_sum += ae_words[ae_word];                                 \
        ae_sum;                                                          \
    })

/* gcc converts between widths in many steps, and loads a value again for each use rather than keep it. */
#ifdef __clang__
#define ae_convert_by(name, T, vector) ae_convert(T, vector)
#define ae_keep(variable) ((void)0)
#else
#define ae_convert_by(name, T, vector) ae_instruction1(name, T, vector)
#define ae_keep(variable) __asm__("" : "+v"(variable))
#endif

typedef char ae_char32 __attribute__((__vector_size__(32))), ae_char64 __attribute__((__vector_size__(64)));
#define ae_any32(mask) (__builtin_ia32_pmovmskb256((ae_char32)(mask)) != 0)
/* A bit for each lane of a mask. */
#define ae_bits8x64(mask) __builtin_ia32_cvtb2mask512((ae_char64)(mask))
#define ae_bits16x32(mask) __builtin_ia32_cvtw2mask512(mask)
#define ae_bits32x8(mask) __builtin_ia32_cvtd2mask256(mask)
#define ae_bits32x16(mask) __builtin_ia32_cvtd2mask512(mask)
#define ae_bits64x8(mask) __builtin_ia32_cvtq2mask512(mask)

/* The operand tells the compiler the most that may be touched; the elements of idle lanes are not. */
typedef struct __attribute__((__may_alias__)) {
    char ae_bytes[64];
} AeVectorSpan;
#define AE_SPAN_AT(address) (*(AeVectorSpan *)(address))
#define ae_load_avx2(name, T, address, mask) \
    AE_RESULT_IN("x", T, name " {%1, %2, %0|%0, %2, %1}", "m"(AE_SPAN_AT(address)), "x"(mask))
#define ae_load_avx512(name, T, address, bits) \
    AE_RESULT_OF(T, name " {%1, %0%{%2%}%{z%}|%0%{%2%}%{z%}, %1}", "m"(AE_SPAN_AT(address)), "Yk"(bits))
#define ae_store_avx2(name, T, address, mask, vector) \
    __asm__(name " {%2, %1, %0|%0, %1, %2}" : "+m"(AE_SPAN_AT(address)) : "x"(mask), "x"((T)(vector)))
#define ae_store_avx512(name, T, address, bits, vector) \
    __asm__(name " {%2, %0%{%1%}|%0%{%1%}, %2}" : "+m"(AE_SPAN_AT(address)) : "Yk"(bits), "v"((T)(vector)))

/* The lowest `bits`, one to each place that is set in `places`. */
#define ae_spread_bits(bits, places) __builtin_ia32_pdep_di(bits, places)

/* The elements at origin + scale * index, and 0 in idle lanes. An index may be negative, so any memory may be read. */
#define ae_gather_avx512(name, T, origin, indices, scale, bits)                                  \
    __extension__({                                                                              \
        T ae_gathered = {0};                                                                     \
        unsigned short ae_left = (unsigned short)(bits);                                         \
        __asm__ __volatile__(name " {(%2,%3," #scale "), %0%{%1%}|%0%{%1%}, [%2+%3*" #scale "]}" \
                             : "+&v"(ae_gathered), "+Yk"(ae_left)                                \
                             : "r"(origin), "v"(indices)                                         \
                             : "memory");                                                        \
        ae_gathered;                                                                             \
    })

/* A function of <math.h> from glibc's vector library, named as the x86-64 vector ABI has it: `isa` is b, d or e for
 * 16, 32 or 64 bytes. clang passes wide vectors in memory unless the whole file is compiled for them. */
#if !defined(__gnu_linux__) || (defined(__clang__) && !defined(__AVX512F__))
#define ae_library1(T, isa, lanes, function, first) ae_call1(T, __builtin_##function, first)
#define ae_library2(T, isa, lanes, function, first, second) ae_call2(T, __builtin_##function, first, second)
#else
#define AE_FOR_b
#define AE_FOR_d AE_TARGET_AVX2
#define AE_FOR_e AE_TARGET_AVX512
#define ae_library1(T, isa, lanes, function, first)                                                                 \
    __extension__({                                                                                                 \
        extern AE_FOR_##isa                                                                                         \
            __attribute__((__const__)) T ae_##function##_##lanes(T) __asm__("_ZGV" #isa "N" #lanes "v_" #function); \
        ae_##function##_##lanes(first);                                                                             \
    })
#define ae_library2(T, isa, lanes, function, first, second)                                                           \
    __extension__({                                                                                                   \
        extern AE_FOR_##isa __attribute__((__const__)) T ae_##function##_##lanes(T, T) __asm__("_ZGV" #isa "N" #lanes \
                                                                                               "vv_" #function);      \
        ae_##function##_##lanes(first, second);                                                                       \
    })
#endif

/* In each lane, that one of 2, 3 or 4 adjacent 32-bit elements whose number `member` has there. The numbers count up
 * cyclically, from 0 unless there are 3. A load that broadcasts takes no arithmetic unit, as a masked one would. */
#define AE_BROADCAST(registers, name, T, Span, address) \
    AE_RESULT_IN(registers, T, name " {%1, %0|%0, %1}", "m"(AE_AT(Span, address, 0)))
#define ae_pick2_avx2(T, member, address) ((void)(member), AE_BROADCAST("v", "vbroadcastsd", T, double, address))
#define ae_pick2_avx512 ae_pick2_avx2
#define ae_pick4_avx2(T, member, address) ((void)(member), AE_BROADCAST("x", "vbroadcastf128", T, ae_f32x4, address))
#define ae_pick4_avx512(T, member, address) ((void)(member), AE_BROADCAST("v", "vbroadcastf32x4", T, ae_f32x4, address))
#define AE_THIRD(T, address) AE_BROADCAST("v", "vbroadcastss", T, float, AE_WITHIN(address, 8))
#define ae_pick3_avx2(T, member, address) \
    ae_instruction2("vpermilps", T,       \
                    ae_instruction2("vunpcklpd", T, ae_pick2_avx2(T, member, address), AE_THIRD(T, address)), member)
#define ae_pick3_avx512(T, member, address)                                               \
    ae_instruction3("vpermt2ps", T, (member) | ((member) & 2) << 3, AE_THIRD(T, address), \
                    ae_pick2_avx2(T, member, address))

/* Stores a whole number of vectors' `bytes` past `row`. If `wanted` and that is aligned, the store goes past the cache,
 * and needs ae_fence before other threads may look; otherwise it fetches far enough ahead to cover main memory. */
#define ae_stream(T, row, bytes, vector, wanted)                                                   \
    do {                                                                                           \
        void *ae_row = (row), *ae_address = AE_WITHIN(ae_row, bytes);                              \
        T ae_streamed = (vector);                                                                  \
        if ((__UINTPTR_TYPE__)ae_row & ((sizeof(T) - 1) | ((__UINTPTR_TYPE__)(wanted) - 1)))       \
            ae_prefetch(AE_WITHIN(ae_address, 1280)), ae_store(T, ae_address, ae_streamed);        \
        else                                                                                       \
            __asm__("vmovntps {%1, %0|%0, %1}" : "+m"(AE_SPAN_AT(ae_address)) : "v"(ae_streamed)); \
    } while (0)
#define ae_fence() __asm__ __volatile__("sfence" ::: "memory")

/* Which tile functions are compiled. AECUTE_ISA_AVX512, AECUTE_ISA_AVX2 or AECUTE_ISA_BASELINE asks for one alone. */
#if !defined(__x86_64__) || defined(AECUTE_ISA_BASELINE)
#define AE_WANTS_AVX512 0
#define AE_WANTS_AVX2 0
#elif defined(AECUTE_ISA_AVX512)
#define AE_WANTS_AVX512 1
#define AE_WANTS_AVX2 0
#elif defined(AECUTE_ISA_AVX2)
#define AE_WANTS_AVX512 0
#define AE_WANTS_AVX2 1
#else
#define AE_WANTS_AVX512 1
#define AE_WANTS_AVX2 1
#endif
#define AE_WANTS_BASELINE (AE_WANTS_AVX512 == AE_WANTS_AVX2)

#endif
