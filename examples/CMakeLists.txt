# The examples use only what an installation offers. They build here, or by themselves against one.
cmake_minimum_required(VERSION 3.25)
project(AecuteExamples LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Aecute REQUIRED)
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(${AECUTE_WARNINGS})

# add_example(<name> KERNELS <annotated file>... [SOURCES <file>...] [LIBRARIES <library>...] [TARGETS <target>...]
#             [FP <mode>])
# Builds <name>-plain, and <name>-<target> for each of TARGETS that this Æcute has; by default, for all.
function(add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FP "KERNELS;SOURCES;LIBRARIES;TARGETS")
  if(NOT arg_TARGETS)
    set(arg_TARGETS cpu fabric cell opencl)
  endif()
  foreach(target plain ${arg_TARGETS})
    if(TARGET Aecute::${target})
      add_executable(${name}-${target} ${arg_SOURCES})
      aecute_target_kernels(${name}-${target} TARGET ${target} FP ${arg_FP} SOURCES ${arg_KERNELS})
      target_link_libraries(${name}-${target} PRIVATE ${arg_LIBRARIES})
    endif()
  endforeach()
endfunction()

file(GLOB examples CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(example IN LISTS examples)
  cmake_path(GET example PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
