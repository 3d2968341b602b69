# The examples use only what an installation offers. They build here, or by themselves against one.
cmake_minimum_required(VERSION 3.25)
project(AecuteExamples LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Aecute REQUIRED)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(${AECUTE_WARNINGS})

add_subdirectory(convolve)
add_subdirectory(fractal)
