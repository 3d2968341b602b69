/* Stands before the text of a corpus program, each of whose kernels then follows a TIMED. */
#include <stddef.h>

double stopwatch_now(void);
void stopwatch_add(const char *kernel, double started);
/* As calloc, but its pages exist before any kernel is timed. */
void *stopwatch_calloc(size_t count, size_t size);
int program_main(int argc, char **argv);

#define TIMED(name) for (double started_ = stopwatch_now(); started_ > 0; stopwatch_add(#name, started_), started_ = 0)
