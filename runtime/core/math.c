/* The C library's functions under names of our own, which generated code can use before any header and beside the
 * user's own `y1` or `j0`. */
#include <aecute/scalar.h>

#include <math.h>

#define FORWARD(T, name) \
    T ae_##name(T x)     \
    {                    \
        return name(x);  \
    }

#define FORWARD_WITH_ORDER(T, name) \
    T ae_##name(int order, T x)     \
    {                               \
        return name(order, x);      \
    }

#define FORWARD_ALL(T, suffix)        \
    FORWARD(T, j0##suffix)            \
    FORWARD(T, j1##suffix)            \
    FORWARD_WITH_ORDER(T, jn##suffix) \
    FORWARD(T, y0##suffix)            \
    FORWARD(T, y1##suffix)            \
    FORWARD_WITH_ORDER(T, yn##suffix) \
    FORWARD(T, exp10##suffix)         \
    FORWARD(T, roundeven##suffix)

FORWARD_ALL(float, f)
FORWARD_ALL(double, )
FORWARD_ALL(long double, l)
