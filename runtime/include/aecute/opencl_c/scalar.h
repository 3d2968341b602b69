/* What printed expressions need in OpenCL C. A pointer's value is a ulong, which holds the address on the host. */
#ifndef AECUTE_OPENCL_C_SCALAR_H
#define AECUTE_OPENCL_C_SCALAR_H

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define AE_HAS_DOUBLE
#endif

typedef long ae_index;

#define AE_INLINE static inline

/* The scalar that lies `bytes` past `base`, whatever the type of the object there; and at any alignment. */
#define AE_AT(space, T, base, bytes) \
    (((space struct __attribute__((may_alias)) { T ae_value; } *)((space char *)(base) + (bytes)))->ae_value)
#define AE_PACKED(space, T, base, bytes) \
    (((space struct __attribute__((packed, may_alias)) { T ae_value; } *)((space char *)(base) + (bytes)))->ae_value)

#define ae_min(a, b) min((long)(a), (long)(b))
#define ae_max(a, b) max((long)(a), (long)(b))
#define ae_min_int(a, b) min((int)(a), (int)(b))
#define ae_max_int(a, b) max((int)(a), (int)(b))
#define ae_min_unsigned(a, b) min((ulong)(a), (ulong)(b))
#define ae_max_unsigned(a, b) max((ulong)(a), (ulong)(b))

/* The divisor is positive. */
AE_INLINE long ae_floor_divide(long dividend, long divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

/* Of floats; D is as many doubles. Rounding the double result again gives the correctly rounded one. */
#ifdef AE_ROUNDS_THROUGH_DOUBLE
#define ae_divide(T, D, a, b) convert_##T(convert_##D(a) / convert_##D(b))
#define ae_sqrt(T, D, a) convert_##T(sqrt(convert_##D(a)))
#else
#define ae_divide(T, D, a, b) ((a) / (b))
#define ae_sqrt(T, D, a) sqrt(a)
#endif

/* Of vectors of 32-bit integers. It does not trap, whatever an idle lane holds. */
#ifdef AE_HAS_DOUBLE
#define ae_quotient(T, D, a, b) convert_##T(convert_##D(a) / convert_##D(b))
#else
#define ae_quotient(T, D, a, b) ((a) / (b))
#endif

/* The runtime defines these as the host's C library has them. */
#ifndef AE_ILOGB_OF_ZERO
#define AE_ILOGB_OF_ZERO FP_ILOGB0
#define AE_ILOGB_OF_NAN FP_ILOGBNAN
#endif

/* The functions of C and GNU C that OpenCL lacks. */
#define ae_lrint(x) ((long)rint(x))
#define ae_lround(x) ((long)round(x))
#define ae_scalbn(x, n) ldexp(x, (int)clamp((long)(n), -100000L, 100000L))
#define ae_ilogb(x) ((x) == 0 ? AE_ILOGB_OF_ZERO : isnan(x) ? AE_ILOGB_OF_NAN : ilogb(x))
#define ae_parity(x) (popcount(x) & 1)
#define ae_ctz(x) popcount(~(x) & ((x) - 1))
#define ae_ffs(x) ((x) ? popcount(((ulong)(x) - 1) ^ (ulong)(x)) : 0)
#define ae_clrsb(x) (clz((x) < 0 ? ~(x) : (x)) - 1)
#define ae_bswap16(x) as_ushort(as_uchar2((ushort)(x)).s10)
#define ae_bswap32(x) as_uint(as_uchar4((uint)(x)).s3210)
#define ae_bswap64(x) as_ulong(as_uchar8((ulong)(x)).s76543210)

#endif
