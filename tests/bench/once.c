/* One checked convolution in a process of its own, for what can only be measured per process: the runtime's report and
 * peak memory. It prints by how many KiB the convolution raised the peak. */
#include "tests/bench/convolution.h"
#include "tests/bench/support.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* getrusage would not do: its peak includes that of the process that started this one. */
static int peak_kibibytes(void)
{
    g_autofree char *status = NULL;
    const char *field = g_file_get_contents("/proc/self/status", &status, NULL, NULL) ? strstr(status, "VmHWM:") : NULL;
    if (!field)
        fail("/proc/self/status gives no peak memory");
    return number(field + strlen("VmHWM:"));
}

int main(int argc, char **argv)
{
    if (argc != 4)
        fail("usage: %s SIDE RADIUS CHANNELS", argv[0]);
    Picture picture = {number(argv[1]), number(argv[1]), NULL};
    Convolution convolution = convolution_new(&picture, number(argv[2]), number(argv[3]));
    Convolve *function = convolution.channels == GREY ? gcc_strict.grey : gcc_strict.colour;
    int before = peak_kibibytes();
    contender_check(&(Contender){argv[0], function, EXACT, omp_get_max_threads(), &convolution, 0});
    printf("%d\n", peak_kibibytes() - before);
    convolution_free(&convolution);
    return 0;
}
