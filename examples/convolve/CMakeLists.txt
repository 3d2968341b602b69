find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_library(convolve-files STATIC filter.c image.c output.c)
target_compile_definitions(convolve-files PUBLIC _GNU_SOURCE)
target_link_libraries(convolve-files PUBLIC PkgConfig::STB m)

add_example(convolve KERNELS convolve.c SOURCES main.c LIBRARIES convolve-files)

add_executable(draw-picture draw_picture.c)
target_link_libraries(draw-picture PRIVATE convolve-files)
