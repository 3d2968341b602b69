add_example(fractal KERNELS fractal.c SOURCES main.c LIBRARIES convolve-files)
