/* Tries a file that includes <omp.h>, which libclang does not bring with it. */
#include <aecute.h>
#include <omp.h>

#include "../support.h"

int main(void)
{
    omp_sched_t kind = omp_sched_guided;
    int multiples[100];
    AE_KERNEL(multiples)
    for (int i = 0; i < 100; i++)
        multiples[i] = i * (int)kind;
    PRINT_ARRAY(multiples, 100);
    return 0;
}
