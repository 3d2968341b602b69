/* With `-include aecute/timed.h`, the plain build's kernels appear in AECUTE_REPORT too. Link it with the runtime's
 * core. aecute-compare takes its speed-ups against this build. */
#ifndef AECUTE_TIMED_H
#define AECUTE_TIMED_H

#include <aecute.h>
#include <aecute/core.h>

/* Each returns what the loop below needs: whether to run the kernel's statement. */
_Bool ae_plain_begin(AeKernel *kernel);
_Bool ae_plain_end(void);

#undef AE_KERNEL
#define AE_KERNEL(name) AE_TIMED_(#name, __COUNTER__)
#define AE_TIMED_(name, number) AE_TIMED_AS_(name, number)
#define AE_TIMED_AS_(name, number)                                               \
    for (_Bool ae_timed##number = ae_plain_begin(__extension__({                 \
             static AeKernel ae_kernel = {name, "plain", __FILE__, __LINE__, 0}; \
             &ae_kernel;                                                         \
         }));                                                                    \
         ae_timed##number; ae_timed##number = ae_plain_end())

#endif
