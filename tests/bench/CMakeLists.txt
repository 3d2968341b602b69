# The benchmark. It is built only on demand, as the target `bench`.
unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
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
  add_custom_command(OUTPUT ${object} COMMAND ${ARGN} -I${PROJECT_SOURCE_DIR} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}
                     -o ${object} DEPENDS ${source} kernels/kernels.h cases.h ${tools} VERBATIM)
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

add_library(bench_common STATIC convolution.c race.c support.c table.c ${reference})
target_include_directories(bench_common PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(bench_common PUBLIC _POSIX_C_SOURCE=200809L)
target_compile_options(bench_common PUBLIC $<$<COMPILE_LANGUAGE:C>:${AECUTE_WARNINGS}>)
target_link_libraries(bench_common PUBLIC PkgConfig::GLIB PkgConfig::STB OpenMP::OpenMP_C m)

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
target_link_libraries(bench PRIVATE bench_common bench_kernel_cpu PkgConfig::JANSSON)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/scratch)
target_compile_definitions(bench PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}/scratch"
  AECUTE_GEN="$<TARGET_FILE:aecute-gen>" AECUTE_CC="$<TARGET_FILE:aecute-cc>"
  ONCE_ON_CPU="$<TARGET_FILE:once_on_cpu>" ONCE_ON_FABRIC="$<TARGET_FILE:once_on_fabric>"
  ONCE_ON_CELL="$<TARGET_FILE:once_on_cell>")

include(peers/peers.cmake)
if(TARGET aecute_opencl)
  include(opencl/opencl.cmake)
endif()
