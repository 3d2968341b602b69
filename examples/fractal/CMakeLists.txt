add_example(fractal KERNELS fractal.c SOURCES main.c LIBRARIES example-images)
