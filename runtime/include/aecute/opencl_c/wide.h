/* The host's 16-byte numbers, in software: __int128 as an AeWide, and the x87's long double as an AeExtended. */
#ifndef AECUTE_OPENCL_C_WIDE_H
#define AECUTE_OPENCL_C_WIDE_H

typedef struct __attribute__((aligned(16))) {
    ulong low, high;
} AeWide;

#define ae_wide(low, high) ((AeWide){low, high})

AE_INLINE AeWide ae_wide_of_signed(long a)
{
    return ae_wide(a, a >> 63);
}
AE_INLINE AeWide ae_wide_of_unsigned(ulong a)
{
    return ae_wide(a, 0);
}
AE_INLINE AeWide ae_wide_and(AeWide a, AeWide b)
{
    return ae_wide(a.low & b.low, a.high & b.high);
}
AE_INLINE AeWide ae_wide_or(AeWide a, AeWide b)
{
    return ae_wide(a.low | b.low, a.high | b.high);
}
AE_INLINE AeWide ae_wide_xor(AeWide a, AeWide b)
{
    return ae_wide(a.low ^ b.low, a.high ^ b.high);
}
AE_INLINE AeWide ae_wide_complement(AeWide a)
{
    return ae_wide(~a.low, ~a.high);
}
AE_INLINE AeWide ae_wide_add(AeWide a, AeWide b)
{
    return ae_wide(a.low + b.low, a.high + b.high + (a.low + b.low < a.low));
}
AE_INLINE AeWide ae_wide_subtract(AeWide a, AeWide b)
{
    return ae_wide(a.low - b.low, a.high - b.high - (a.low < b.low));
}
AE_INLINE AeWide ae_wide_negate(AeWide a)
{
    return ae_wide_subtract(ae_wide(0, 0), a);
}
AE_INLINE AeWide ae_wide_signed_as(AeWide a, int negative)
{
    return negative ? ae_wide_negate(a) : a;
}

AE_INLINE AeWide ae_wide_multiply(AeWide a, AeWide b)
{
    return ae_wide(a.low * b.low, mul_hi(a.low, b.low) + a.low * b.high + a.high * b.low);
}

/* OpenCL takes the count of a shift modulo the width. */
AE_INLINE AeWide ae_wide_shift_left(AeWide a, int count)
{
    return count >= 64 ? ae_wide(0, a.low << count)
                       : ae_wide(a.low << count, a.high << count | a.low >> 1 >> (63 - count));
}

AE_INLINE AeWide ae_wide_shift_right(AeWide a, int count, int is_signed)
{
    const ulong high = is_signed ? (ulong)((long)a.high >> count) : a.high >> count;
    return count >= 64 ? ae_wide(high, is_signed ? (long)a.high >> 63 : 0)
                       : ae_wide(a.low >> count | a.high << 1 << (63 - count), high);
}

/* A comparison's result is that of comparing this with 0. */
AE_INLINE int ae_wide_order(AeWide a, AeWide b, int is_signed)
{
    const ulong sign = (ulong)is_signed << 63;
    return a.high != b.high ? ((a.high ^ sign) < (b.high ^ sign) ? -1 : 1) : (a.low > b.low) - (a.low < b.low);
}

AE_INLINE int ae_wide_bits(AeWide a)
{
    return a.high ? 128 - (int)clz(a.high) : 64 - (int)clz(a.low);
}
AE_INLINE int ae_wide_is_negative(AeWide a, int is_signed)
{
    return is_signed && (long)a.high < 0;
}
AE_INLINE AeWide ae_wide_min(AeWide a, AeWide b, int is_signed)
{
    return ae_wide_order(a, b, is_signed) < 0 ? a : b;
}
AE_INLINE AeWide ae_wide_max(AeWide a, AeWide b, int is_signed)
{
    return ae_wide_order(a, b, is_signed) > 0 ? a : b;
}

AE_INLINE AeWide ae_wide_divide(AeWide a, AeWide b, int is_signed)
{
    AeWide rest = ae_wide_signed_as(a, ae_wide_is_negative(a, is_signed)), quotient = ae_wide(0, 0);
    const AeWide divisor = ae_wide_signed_as(b, ae_wide_is_negative(b, is_signed));
    for (int place = ae_wide_bits(rest) - ae_wide_bits(divisor); place >= 0; place--) {
        const AeWide part = ae_wide_shift_left(divisor, place);
        const int fits = ae_wide_order(rest, part, 0) >= 0;
        rest = fits ? ae_wide_subtract(rest, part) : rest;
        quotient = ae_wide_or(ae_wide_shift_left(quotient, 1), ae_wide(fits, 0));
    }
    return ae_wide_signed_as(quotient, ae_wide_is_negative(ae_wide_xor(a, b), is_signed));
}

AE_INLINE AeWide ae_wide_remainder(AeWide a, AeWide b, int is_signed)
{
    return ae_wide_subtract(a, ae_wide_multiply(ae_wide_divide(a, b, is_signed), b));
}

/* Every conversion to, from or between the floating types goes through a number that is taken apart. */

typedef struct __attribute__((aligned(16))) {
    ulong digits;
    ushort top; /* the sign, and the biased exponent */
} AeExtended;

/* digits * 2^exponent. The lowest bit may stand for lost ones, if it is far below what will be kept. */
typedef struct {
    AeWide digits;
    int exponent, negative, infinite, nan;
} AeParts;

#define AE_LEAST_EXPONENT (-16445)

/* By any count that is not negative. The lowest bit is set if a bit that was set is lost. */
AE_INLINE AeWide ae_wide_shift_sticky(AeWide a, int count)
{
    AeWide kept = count < 128 ? ae_wide_shift_right(a, count, 0) : ae_wide(0, 0);
    kept.low |= ae_wide_order(count < 128 ? ae_wide_shift_left(kept, count) : kept, a, 0) != 0;
    return kept;
}

/* Exactly, to `bits` digits unless it is 0. */
AE_INLINE AeParts ae_parts_widened(AeParts a, int bits)
{
    const int count = bits - ae_wide_bits(a.digits);
    a.exponent = count < bits ? a.exponent - count : 4 * AE_LEAST_EXPONENT;
    a.digits = ae_wide_shift_left(a.digits, count);
    return a;
}

/* To nearest and even, with at most 2^bits in the digits and at least `least` in the exponent. */
AE_INLINE AeParts ae_parts_rounded(AeParts a, int bits, int least)
{
    a = ae_parts_widened(a, 128);
    const int lost = max(128 - bits, least - a.exponent);
    const AeWide guarded = ae_wide_shift_sticky(a.digits, lost - 2);
    a.digits = ae_wide_shift_right(ae_wide_add(guarded, ae_wide(1 + (guarded.low >> 2 & 1), 0)), 2, 0);
    a.exponent += lost;
    return a;
}

AE_INLINE AeParts ae_parts_of_wide(AeWide a, int is_signed)
{
    return (AeParts){ae_wide_signed_as(a, ae_wide_is_negative(a, is_signed)), 0, ae_wide_is_negative(a, is_signed), 0,
                     0};
}

AE_INLINE AeWide ae_wide_of_parts(AeParts a)
{
    return ae_wide_signed_as(a.exponent >= 0     ? ae_wide_shift_left(a.digits, a.exponent)
                             : a.exponent > -128 ? ae_wide_shift_right(a.digits, -a.exponent, 0)
                                                 : ae_wide(0, 0),
                             a.negative);
}

#define AE_DEFINE_CONVERSIONS(T, bits, least)                                                               \
    AE_INLINE AeParts ae_parts_of_##T(T a)                                                                  \
    {                                                                                                       \
        int exponent = 0;                                                                                   \
        const ulong digits = isfinite(a) ? (ulong)ldexp(frexp(fabs(a), &exponent), bits) : 1;               \
        return (AeParts){ae_wide(digits, 0), exponent - bits, signbit(a), isinf(a), isnan(a)};              \
    }                                                                                                       \
    AE_INLINE T ae_##T##_of_parts(AeParts a)                                                                \
    {                                                                                                       \
        a = ae_parts_rounded(a, bits, least);                                                               \
        const T size = a.nan ? NAN : a.infinite ? INFINITY : ldexp((T)a.digits.low, min(a.exponent, 2000)); \
        return a.negative ? -size : size;                                                                   \
    }
AE_DEFINE_CONVERSIONS(float, 24, -149)
#ifdef AE_HAS_DOUBLE
AE_DEFINE_CONVERSIONS(double, 53, -1074)
#endif

AE_INLINE AeParts ae_parts_of_extended(AeExtended a)
{
    const int biased = a.top & 0x7fff, special = biased == 0x7fff;
    return (AeParts){ae_wide(a.digits, 0), max(biased, 1) - 1 + AE_LEAST_EXPONENT, a.top >> 15,
                     special && !(a.digits << 1), special && a.digits << 1};
}

AE_INLINE AeExtended ae_extended_of_parts(AeParts a)
{
    a = ae_parts_rounded(a, 64, AE_LEAST_EXPONENT);
    const ulong digits = a.digits.low | a.digits.high << 63;
    const int biased = digits >> 63 ? a.exponent + (int)a.digits.high - AE_LEAST_EXPONENT + 1 : 0;
    if (a.nan || a.infinite || biased >= 0x7fff)
        return (AeExtended){(a.nan ? 3UL : 2UL) << 62, a.negative << 15 | 0x7fff};
    return (AeExtended){digits, a.negative << 15 | biased};
}

AE_INLINE int ae_parts_are_zero(AeParts a)
{
    return !a.digits.low && !a.digits.high;
}

AE_INLINE AeExtended ae_extended_negate(AeExtended a)
{
    return (AeExtended){a.digits, a.top ^ 0x8000};
}

AE_INLINE AeExtended ae_extended_add(AeExtended left, AeExtended right)
{
    const AeParts a = ae_parts_widened(ae_parts_of_extended(left), 126),
                  b = ae_parts_widened(ae_parts_of_extended(right), 126);
    if (a.nan || b.nan || a.infinite || b.infinite)
        return a.infinite && b.infinite && a.negative != b.negative ? (AeExtended){3UL << 62, 0xffff}
               : a.nan || (a.infinite && !b.nan)                    ? left
                                                                    : right;
    const int exponent = max(a.exponent, b.exponent);
    AeParts sum = ae_parts_of_wide(
        ae_wide_add(ae_wide_signed_as(ae_wide_shift_sticky(a.digits, exponent - a.exponent), a.negative),
                    ae_wide_signed_as(ae_wide_shift_sticky(b.digits, exponent - b.exponent), b.negative)),
        1);
    sum.exponent = exponent;
    sum.negative |= a.negative && b.negative;
    return ae_extended_of_parts(sum);
}

AE_INLINE AeExtended ae_extended_subtract(AeExtended a, AeExtended b)
{
    return ae_extended_add(a, ae_extended_negate(b));
}

AE_INLINE AeExtended ae_extended_multiply(AeExtended left, AeExtended right)
{
    const AeParts a = ae_parts_of_extended(left), b = ae_parts_of_extended(right);
    const int infinite = a.infinite || b.infinite, invalid = infinite && (ae_parts_are_zero(a) || ae_parts_are_zero(b));
    return ae_extended_of_parts((AeParts){ae_wide_multiply(a.digits, b.digits), a.exponent + b.exponent,
                                          invalid || a.negative != b.negative, infinite, a.nan || b.nan || invalid});
}

AE_INLINE AeExtended ae_extended_divide(AeExtended left, AeExtended right)
{
    const AeParts a = ae_parts_widened(ae_parts_of_extended(left), 120),
                  b = ae_parts_widened(ae_parts_of_extended(right), 64);
    const int invalid = (a.infinite && b.infinite) || (ae_parts_are_zero(a) && ae_parts_are_zero(b));
    /* Two steps give 56 and 32 bits. */
    const AeWide rest = ae_wide_shift_left(ae_wide_remainder(a.digits, b.digits, 0), 32);
    AeWide digits =
        ae_wide_or(ae_wide_shift_left(ae_wide_divide(a.digits, b.digits, 0), 32), ae_wide_divide(rest, b.digits, 0));
    digits.low |= ae_wide_bits(ae_wide_remainder(rest, b.digits, 0)) != 0;
    return ae_extended_of_parts((AeParts){b.infinite ? ae_wide(0, 0) : digits, a.exponent - b.exponent - 32,
                                          invalid || a.negative != b.negative, a.infinite || ae_parts_are_zero(b),
                                          a.nan || b.nan || invalid});
}

/* As for an AeWide; a NaN if they are unordered. */
AE_INLINE float ae_extended_order(AeExtended a, AeExtended b)
{
    if (ae_parts_of_extended(a).nan || ae_parts_of_extended(b).nan)
        return NAN;
    return ae_wide_order(ae_wide_signed_as(ae_wide(a.digits, a.top & 0x7fff), a.top >> 15),
                         ae_wide_signed_as(ae_wide(b.digits, b.top & 0x7fff), b.top >> 15), 1);
}

/* The x87 leaves the padding alone. */
#define ae_extended_store(place, value)     \
    do {                                    \
        const AeExtended ae_stored = value; \
        place.digits = ae_stored.digits;    \
        place.top = ae_stored.top;          \
    } while (0)

#endif
