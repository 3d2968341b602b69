add_example(heat KERNELS heat.c SOURCES main.c LIBRARIES example-images)
