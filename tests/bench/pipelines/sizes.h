/* The images that the pipelines are timed on, as height and width. Halide gets a schedule for each. */
#ifndef BENCH_PIPELINE_SIZES_H
#define BENCH_PIPELINE_SIZES_H

#define WITH_EACH_SIZE(DO) DO(1080, 1920) DO(4096, 4096)

#endif
