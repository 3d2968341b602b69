/* Complex numbers, laid out as C's. Products and quotients are those of gcc's runtime, with the infinities that
 * Annex G of the C standard asks for. The names for floats end in f. */
#ifndef AECUTE_OPENCL_C_COMPLEX_H
#define AECUTE_OPENCL_C_COMPLEX_H

/* 1 for an infinity and 0 for all else, with the sign kept. */
#define AE_BOXED(T, x) copysign((T)(isinf(x) ? 1 : 0), x)
#define AE_NAN_TO_ZERO(T, x) (isnan(x) ? copysign((T)0, x) : (x))

#define AE_DEFINE_ARITHMETIC(T, C, f)                                                                                \
    typedef struct {                                                                                                 \
        T re, im;                                                                                                    \
    } C;                                                                                                             \
    AE_INLINE C ae_complex##f(T re, T im)                                                                            \
    {                                                                                                                \
        return (C){re, im};                                                                                          \
    }                                                                                                                \
    AE_INLINE C ae_cadd##f(C a, C b)                                                                                 \
    {                                                                                                                \
        return (C){a.re + b.re, a.im + b.im};                                                                        \
    }                                                                                                                \
    AE_INLINE C ae_csubtract##f(C a, C b)                                                                            \
    {                                                                                                                \
        return (C){a.re - b.re, a.im - b.im};                                                                        \
    }                                                                                                                \
    AE_INLINE C ae_cnegate##f(C a)                                                                                   \
    {                                                                                                                \
        return (C){-a.re, -a.im};                                                                                    \
    }                                                                                                                \
    AE_INLINE C ae_conj##f(C a)                                                                                      \
    {                                                                                                                \
        return (C){a.re, -a.im};                                                                                     \
    }                                                                                                                \
    AE_INLINE int ae_cequal##f(C a, C b)                                                                             \
    {                                                                                                                \
        return a.re == b.re && a.im == b.im;                                                                         \
    }                                                                                                                \
    AE_INLINE int ae_cinfinite##f(C a)                                                                               \
    {                                                                                                                \
        return isinf(a.re) || isinf(a.im);                                                                           \
    }                                                                                                                \
    AE_INLINE C ae_cproj##f(C a)                                                                                     \
    {                                                                                                                \
        return ae_cinfinite##f(a) ? (C){INFINITY, copysign((T)0, a.im)} : a;                                         \
    }                                                                                                                \
    /* The direction of an infinity; anything else without its NaNs. */                                              \
    AE_INLINE C ae_ctamed##f(C a)                                                                                    \
    {                                                                                                                \
        return ae_cinfinite##f(a) ? (C){AE_BOXED(T, a.re), AE_BOXED(T, a.im)}                                        \
                                  : (C){AE_NAN_TO_ZERO(T, a.re), AE_NAN_TO_ZERO(T, a.im)};                           \
    }                                                                                                                \
    AE_INLINE C ae_cscaled_product##f(T scale, C a, C b)                                                             \
    {                                                                                                                \
        return (C){scale * (a.re * b.re - a.im * b.im), scale * (a.re * b.im + a.im * b.re)};                        \
    }                                                                                                                \
    AE_INLINE C ae_cmultiply##f(C a, C b)                                                                            \
    {                                                                                                                \
        const C product = ae_cscaled_product##f(1, a, b);                                                            \
        if (!isnan(product.re) || !isnan(product.im))                                                                \
            return product;                                                                                          \
        const int overflowed = isinf(a.re * b.re) || isinf(a.im * b.im) || isinf(a.re * b.im) || isinf(a.im * b.re); \
        return overflowed || ae_cinfinite##f(a) || ae_cinfinite##f(b)                                                \
                   ? ae_cscaled_product##f(INFINITY, ae_ctamed##f(a), ae_ctamed##f(b))                               \
                   : product;                                                                                        \
    }                                                                                                                \
    /* Turns a quotient that is all NaN into the infinity or zero that it stands for. */                             \
    AE_INLINE C ae_crecovered##f(C quotient, C a, C b)                                                               \
    {                                                                                                                \
        if (!isnan(quotient.re) || !isnan(quotient.im))                                                              \
            return quotient;                                                                                         \
        if (b.re == 0 && b.im == 0 && (!isnan(a.re) || !isnan(a.im)))                                                \
            return (C){copysign((T)INFINITY, b.re) * a.re, copysign((T)INFINITY, b.re) * a.im};                      \
        if (ae_cinfinite##f(a) && isfinite(b.re) && isfinite(b.im))                                                  \
            return ae_cscaled_product##f(INFINITY, ae_ctamed##f(a), ae_conj##f(b));                                  \
        if (ae_cinfinite##f(b) && isfinite(a.re) && isfinite(a.im))                                                  \
            return ae_cscaled_product##f(0, a, ae_conj##f(ae_ctamed##f(b)));                                         \
        return quotient;                                                                                             \
    }

AE_DEFINE_ARITHMETIC(float, AeComplexFloat, f)

#ifdef AE_HAS_DOUBLE
AE_DEFINE_ARITHMETIC(double, AeComplexDouble, )

AE_INLINE AeComplexDouble ae_cwidened(AeComplexFloat a)
{
    return (AeComplexDouble){a.re, a.im};
}

AE_INLINE AeComplexFloat ae_cnarrowed(AeComplexDouble a)
{
    return (AeComplexFloat){(float)a.re, (float)a.im};
}

AE_INLINE AeComplexFloat ae_cdividef(AeComplexFloat a, AeComplexFloat b)
{
    const AeComplexDouble wide = ae_cwidened(b), product = ae_cscaled_product(1, ae_cwidened(a), ae_conj(wide));
    const double norm = wide.re * wide.re + wide.im * wide.im;
    return ae_crecoveredf((AeComplexFloat){(float)(product.re / norm), (float)(product.im / norm)}, a, b);
}

/* Smith's method, scaled away from overflow and underflow as Baudin and Smith propose. */
AE_INLINE AeComplexDouble ae_cdivide(AeComplexDouble a, AeComplexDouble b)
{
    const double size = fmax(fabs(b.re), fabs(b.im)), moderate = DBL_MAX / 2 * DBL_EPSILON;
    const int tiny_part = (fabs(a.re) < DBL_MIN || fabs(a.im) < DBL_MIN) && fabs(a.re) < moderate &&
                          fabs(a.im) < moderate && size < moderate;
    const double scale = size >= DBL_MAX / 2 ? 0.5 : size < DBL_EPSILON || tiny_part ? 1 / DBL_EPSILON : 1;
    a = (AeComplexDouble){a.re * scale, a.im * scale};
    b = (AeComplexDouble){b.re * scale, b.im * scale};
    const int steep = fabs(b.re) < fabs(b.im);
    const double less = steep ? b.re : b.im, more = steep ? b.im : b.re;
    const double ratio = less / more, divisor = less * ratio + more;
    const double re = fabs(ratio) > DBL_MIN ? a.re * ratio : less * (a.re / more);
    const double im = fabs(ratio) > DBL_MIN ? a.im * ratio : less * (a.im / more);
    return ae_crecovered(
        (AeComplexDouble){(steep ? re + a.im : im + a.re) / divisor, (steep ? im - a.re : a.im - re) / divisor}, a, b);
}

/* The transcendental functions, by their definitions. Floats are widened for them. */

#define AE_TIMES_I(a) ((AeComplexDouble){-(a).im, (a).re})
#define AE_OVER_I(a) ((AeComplexDouble){(a).im, -(a).re})
#define AE_COMPLEX_FUNCTION(name) AE_INLINE AeComplexDouble ae_##name(AeComplexDouble a)

AE_INLINE double ae_cabs(AeComplexDouble a)
{
    return hypot(a.re, a.im);
}

AE_INLINE double ae_carg(AeComplexDouble a)
{
    return atan2(a.im, a.re);
}

AE_COMPLEX_FUNCTION(cexp)
{
    return (AeComplexDouble){exp(a.re) * cos(a.im), a.im == 0 ? a.im : exp(a.re) * sin(a.im)};
}

AE_COMPLEX_FUNCTION(clog)
{
    return (AeComplexDouble){log(ae_cabs(a)), ae_carg(a)};
}

AE_COMPLEX_FUNCTION(csqrt)
{
    const double root = sqrt(ae_cabs(a) / 2 + fabs(a.re) / 2), other = root == 0 ? 0 : fabs(a.im) / (2 * root);
    return a.re >= 0 ? (AeComplexDouble){root, copysign(other, a.im)} : (AeComplexDouble){other, copysign(root, a.im)};
}

AE_INLINE AeComplexDouble ae_cpow(AeComplexDouble a, AeComplexDouble b)
{
    return ae_cexp(ae_cmultiply(b, ae_clog(a)));
}

AE_COMPLEX_FUNCTION(csinh)
{
    return (AeComplexDouble){sinh(a.re) * cos(a.im), cosh(a.re) * sin(a.im)};
}

AE_COMPLEX_FUNCTION(ccosh)
{
    return (AeComplexDouble){cosh(a.re) * cos(a.im), sinh(a.re) * sin(a.im)};
}

AE_COMPLEX_FUNCTION(ctanh)
{
    const double t = tanh(a.re), u = tan(a.im);
    return ae_cdivide((AeComplexDouble){t, u}, (AeComplexDouble){1, t * u});
}

/* Kahan's formulas, which keep the branch cuts. */
AE_COMPLEX_FUNCTION(casin)
{
    const AeComplexDouble p = ae_csqrt(ae_complex(1 - a.re, -a.im)), q = ae_csqrt(ae_complex(1 + a.re, a.im));
    return (AeComplexDouble){atan2(a.re, p.re * q.re - p.im * q.im), asinh(p.re * q.im - p.im * q.re)};
}

AE_COMPLEX_FUNCTION(cacos)
{
    const AeComplexDouble p = ae_csqrt(ae_complex(1 - a.re, -a.im)), q = ae_csqrt(ae_complex(1 + a.re, a.im));
    return (AeComplexDouble){2 * atan2(p.re, q.re), asinh(q.re * p.im - q.im * p.re)};
}

AE_COMPLEX_FUNCTION(cacosh)
{
    const AeComplexDouble angle = ae_cacos(a);
    return (AeComplexDouble){fabs(angle.im), copysign(angle.re, a.im)};
}

AE_COMPLEX_FUNCTION(catanh)
{
    const double rest = 1 - a.re;
    return (AeComplexDouble){log1p(4 * a.re / (rest * rest + a.im * a.im)) / 4,
                             atan2(2 * a.im, rest * (1 + a.re) - a.im * a.im) / 2};
}

#define AE_DEFINE_ROTATED(name, other)                             \
    AE_COMPLEX_FUNCTION(name)                                      \
    {                                                              \
        const AeComplexDouble rotated = ae_##other(AE_TIMES_I(a)); \
        return AE_OVER_I(rotated);                                 \
    }
AE_DEFINE_ROTATED(csin, csinh)
AE_DEFINE_ROTATED(ctan, ctanh)
AE_DEFINE_ROTATED(casinh, casin)
AE_DEFINE_ROTATED(catan, catanh)
#define ae_ccos(a) ae_ccosh(AE_TIMES_I(a))
#endif

#endif
