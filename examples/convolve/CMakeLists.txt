find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_library(convolve-files STATIC filter.c image.c output.c)
target_compile_definitions(convolve-files PUBLIC _GNU_SOURCE)
target_link_libraries(convolve-files PUBLIC PkgConfig::STB m)

foreach(target plain cpu fabric cell opencl)
  if(NOT TARGET Aecute::${target})
    continue()
  endif()
  add_executable(convolve-${target} main.c)
  aecute_target_kernels(convolve-${target} TARGET ${target} SOURCES convolve.c)
  target_link_libraries(convolve-${target} PRIVATE convolve-files)
endforeach()

add_executable(draw-picture draw_picture.c)
target_link_libraries(draw-picture PRIVATE convolve-files)
