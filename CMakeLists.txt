cmake_minimum_required(VERSION 3.25)
project(Aecute VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")

option(AECUTE_WERROR "Treat warnings in the product's source as errors" OFF)
set(AECUTE_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef
    -Wwrite-strings -Wno-psabi $<$<BOOL:${AECUTE_WERROR}>:-Werror>)

option(AECUTE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(AECUTE_SANITIZE)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all")
endif()

# The build tree has the shape of an installation, so the tools find the runtime in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/aecute/include/aecute.h ${PROJECT_BINARY_DIR}/include/aecute.h SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include/aecute ${PROJECT_BINARY_DIR}/include/aecute SYMBOLIC)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0)
pkg_check_modules(ISL REQUIRED IMPORTED_TARGET GLOBAL isl)

# One layer of the generator: every source in the calling folder. The arguments are the layers it may use.
function(aecute_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE ${AECUTE_WARNINGS})
  target_link_libraries(${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY AECUTE_LAYERS ${name})
endfunction()

enable_testing()

add_subdirectory(aecute/ir)

add_subdirectory(frontend)

add_subdirectory(aecute/passes)
add_subdirectory(aecute/model)

add_subdirectory(aecute/plan)

add_subdirectory(backends/common)

add_subdirectory(backends/cpu)

add_subdirectory(backends/fabric)

add_subdirectory(backends/cell)

add_subdirectory(backends/opencl)

add_subdirectory(runtime/core)

add_subdirectory(runtime/cpu)

add_subdirectory(runtime/fabric)

add_subdirectory(runtime/cell)

add_subdirectory(runtime/opencl)

add_subdirectory(aecute/tools)

add_subdirectory(aecute/cmake)

option(AECUTE_EXAMPLES "Build the examples, which need stb" ON)
if(AECUTE_EXAMPLES)
  add_subdirectory(examples)
endif()

option(AECUTE_BENCH "Offer the target `bench`" OFF)
if(AECUTE_BENCH)
  add_subdirectory(tests/bench EXCLUDE_FROM_ALL)
endif()

option(AECUTE_TESTS "Build the tests, which need cmocka" ON)
if(AECUTE_TESTS)
  add_subdirectory(tests)
endif()
