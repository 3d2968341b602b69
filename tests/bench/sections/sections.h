/* The sections of the benchmark. Each measures one thing and prints its tables. */
#ifndef BENCH_SECTIONS_H
#define BENCH_SECTIONS_H

#include <glib.h>

typedef struct {
    GArray *pictures;    /* of Picture */
    int radius;          /* The only radius to measure, or 0 for all. */
    const char *scratch; /* A folder for temporary files. */
} Settings;

typedef void Section(const Settings *settings);

Section section_convolution, section_threads, section_unlisted, section_colour;
Section section_memory, section_fabric;
Section section_generation;
Section section_launch, section_large;
Section section_cell;
Section section_opencl;

#endif
