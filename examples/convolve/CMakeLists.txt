add_example(convolve KERNELS convolve.c SOURCES main.c filter.c LIBRARIES example-images)

add_executable(draw-picture draw_picture.c)
target_link_libraries(draw-picture PRIVATE example-images)
