/* Writing a file whole or not at all. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stddef.h>

/* On failure it stops the program with a message, and a regular file at `path` is as it was. */
void replace_file(const char *path, const void *bytes, size_t size);

#endif
