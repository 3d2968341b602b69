/* What printed expressions need on any target. It comes before the user's text, so it includes no other header. */
#ifndef AECUTE_SCALAR_H
#define AECUTE_SCALAR_H

typedef long long ae_index;
/* Beyond any subscript. A box starts as AE_FAR..-AE_FAR, which is empty, and is stretched over the accesses. */
#define AE_FAR (__LONG_LONG_MAX__ / 4)

/* In integers, since the base may be null where nothing is accessed. */
#define AE_ADDRESS(base, bytes) ((void *)((__UINTPTR_TYPE__)(base) + (__UINTPTR_TYPE__)(bytes)))
#define AE_WITHIN(object, bytes) ((void *)((char *)(object) + (bytes)))

/* The scalar that lies `bytes` past `base`, whatever the type and alignment of the object there. */
#define AE_AT(T, base, bytes) \
    (((struct __attribute__((__packed__, __may_alias__)) { T ae_value; } *)((char *)(base) + (bytes)))->ae_value)

/* Stops the program. Each % in `message` stands for one more argument, an ae_index, and %% for itself. */
__attribute__((__noreturn__, __cold__)) void ae_check_failed(const char *where, const char *message, ...);
#define AE_CHECKED(value, condition, ...) ((condition) ? (void)0 : ae_check_failed(__VA_ARGS__), (value))

#define AE_INLINE static __inline__ __attribute__((__always_inline__, __unused__))

/* The greatest of the 4- or 8-byte integers at base + offset + i * stride, for i from first to last; 0 if there are
 * none, and AE_UNKNOWN_INDEX if one is negative or as large as that. */
#define AE_UNKNOWN_INDEX (1LL << 40)
ae_index ae_greatest_index(const void *base, ae_index offset, ae_index stride, ae_index first, ae_index last,
                           ae_index bytes);

/* The bits of the integer or pointer of so many bytes at an address, or 0 if there is no memory there. */
ae_index ae_peek(const void *address, ae_index bytes);
/* Going by `step`, 1 or -1, from one entry of a table to another, the first that can be read; else the one after `to`.
 * If those that can be read are not one run, it is as far back as can be. */
ae_index ae_readable_entry(const void *origin, ae_index stride, ae_index from, ae_index to, ae_index step);

/* Adds the indices from `first` to `last` to a list that starts as null, and returns the list. The test frees it. */
void *ae_add_slice(void *list, ae_index first, ae_index last);
_Bool ae_slices_are_apart(void *list);

#define AE_DEFINE_EXTREMES(T, suffix)    \
    AE_INLINE T ae_min##suffix(T a, T b) \
    {                                    \
        return a < b ? a : b;            \
    }                                    \
    AE_INLINE T ae_max##suffix(T a, T b) \
    {                                    \
        return a > b ? a : b;            \
    }
AE_DEFINE_EXTREMES(ae_index, )
AE_DEFINE_EXTREMES(int, _int)
AE_DEFINE_EXTREMES(unsigned long long, _unsigned)

/* The divisor is positive. */
AE_INLINE ae_index ae_floor_divide(ae_index dividend, ae_index divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

/* The functions of <math.h> for which not every compiler has a built-in. */
#define AE_DECLARE_MATH(T, suffix)                                                                   \
    T ae_j0##suffix(T), ae_j1##suffix(T), ae_jn##suffix(int, T), ae_y0##suffix(T), ae_y1##suffix(T), \
        ae_yn##suffix(int, T), ae_exp10##suffix(T), ae_roundeven##suffix(T);
AE_DECLARE_MATH(float, f)
AE_DECLARE_MATH(double, )
AE_DECLARE_MATH(long double, l)

#endif
