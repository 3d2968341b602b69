# The benchmark. It is built only on demand, as the target `bench`.
unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
find_package(OpenMP REQUIRED COMPONENTS C)
set(annotations ${PROJECT_SOURCE_DIR}/aecute/include)

# Adds to the caller's `list` an object that the rest of the arguments compile from `source`, as a user would type it.
function(bench_object list name source)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  set(tools ${ARGN})
  list(FILTER tools INCLUDE REGEX "aecute-cc")
  if(tools)
    file(GLOB tools ${PROJECT_SOURCE_DIR}/runtime/include/aecute/*.h)
    list(APPEND tools aecute-cc aecute-gen)
  endif()
  cmake_path(ABSOLUTE_PATH source)
  add_custom_command(OUTPUT ${object} COMMAND ${ARGN} -I${PROJECT_SOURCE_DIR} -c ${source} -o ${object} -MD -MF ${object}.d
                     DEPENDS ${source} ${tools} DEPFILE ${object}.d VERBATIM)
  set(${list} ${${list}} ${object} PARENT_SCOPE)
endfunction()

set(with_gcc env AECUTE_CC=gcc $<TARGET_FILE:aecute-cc> -O2)
set(with_clang env AECUTE_CC=clang-19 $<TARGET_FILE:aecute-cc> -O2)
bench_object(reference plain kernels/convolve.c gcc -O2 -ffp-contract=off -I${annotations} -DVARIANT=plain)
bench_object(on_fabric fabric kernels/convolve.c ${with_gcc} --target=fabric -DVARIANT=gcc_strict)
bench_object(on_cell cell kernels/convolve.c ${with_gcc} --target=cell -DVARIANT=gcc_strict)
bench_object(on_cpu gcc_strict kernels/convolve.c ${with_gcc} --target=cpu -DVARIANT=gcc_strict)
bench_object(others gcc_contract kernels/convolve.c ${with_gcc} --target=cpu --fp=contract -DVARIANT=gcc_contract)
bench_object(others clang_strict kernels/convolve.c ${with_clang} --target=cpu -DVARIANT=clang_strict)
bench_object(others clang_contract kernels/convolve.c ${with_clang} --target=cpu --fp=contract -DVARIANT=clang_contract)
bench_object(others gcc_native kernels/convolve.c gcc -O3 -march=native -I${annotations} -DVARIANT=gcc_native)
bench_object(others scramble kernels/scramble.c ${with_gcc} --target=cpu)

# What any section may use.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/scratch)
add_library(bench_support STATIC race.c support.c table.c report.c summary.c goals.c)
target_include_directories(bench_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(bench_support PUBLIC _POSIX_C_SOURCE=200809L
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}/scratch"
  AECUTE_GEN="$<TARGET_FILE:aecute-gen>" AECUTE_CC="$<TARGET_FILE:aecute-cc>")
target_compile_options(bench_support PUBLIC $<$<COMPILE_LANGUAGE:C>:${AECUTE_WARNINGS}>)
target_link_libraries(bench_support PUBLIC PkgConfig::GLIB PkgConfig::JANSSON OpenMP::OpenMP_C m)

add_library(bench_common STATIC convolution.c ${reference})
target_link_libraries(bench_common PUBLIC bench_support PkgConfig::STB)

foreach(target cpu fabric cell)
  add_library(bench_kernel_${target} STATIC ${on_${target}})
  set_target_properties(bench_kernel_${target} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(bench_kernel_${target} PUBLIC aecute_${target})
  add_executable(once_on_${target} once.c)
  target_link_libraries(once_on_${target} PRIVATE bench_common bench_kernel_${target})
endforeach()

file(GLOB sections CONFIGURE_DEPENDS sections/*.c)
add_executable(bench main.c floor.c ${sections} ${others})
add_dependencies(bench once_on_cpu once_on_fabric once_on_cell)
set_source_files_properties(floor.c PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
target_link_libraries(bench PRIVATE bench_common bench_kernel_cpu)
target_compile_definitions(bench PRIVATE
  ONCE_ON_CPU="$<TARGET_FILE:once_on_cpu>" ONCE_ON_FABRIC="$<TARGET_FILE:once_on_fabric>"
  ONCE_ON_CELL="$<TARGET_FILE:once_on_cell>")

include(peers/peers.cmake)
if(TARGET aecute_opencl)
  include(opencl/opencl.cmake)
endif()

# bench_section(<name> [ON_REQUEST] SOURCES <file or object>... [LIBRARIES <library>...])
# A section that is a program of its own, bench-<name>. `bench` runs it with the folder of --data, if any, as its argument.
# With ON_REQUEST it runs only when it is named.
function(bench_section name)
  cmake_parse_arguments(PARSE_ARGV 1 arg ON_REQUEST "" "SOURCES;LIBRARIES")
  add_executable(bench-${name} ${arg_SOURCES})
  set_target_properties(bench-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bench)
  target_link_libraries(bench-${name} PRIVATE bench_support ${arg_LIBRARIES})
  add_dependencies(bench bench-${name})
  set_property(TARGET bench APPEND PROPERTY SECTION_PROGRAMS "\"${name}\",")
  if(arg_ON_REQUEST)
    set_property(TARGET bench APPEND PROPERTY ON_REQUEST "\"${name}\",")
  endif()
endfunction()
target_compile_definitions(bench PRIVATE PROGRAM_DIR="${CMAKE_CURRENT_BINARY_DIR}"
                           "SECTION_PROGRAMS=$<JOIN:$<TARGET_PROPERTY:bench,SECTION_PROGRAMS>,>"
                           "SECTIONS_ON_REQUEST=$<JOIN:$<TARGET_PROPERTY:bench,ON_REQUEST>,>")

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
