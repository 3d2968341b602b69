# The OpenCL benchmark: a program that the section `opencl` runs, and a folder of sources for another machine.
set(kit ${CMAKE_CURRENT_BINARY_DIR}/opencl-kit)
set(generated "")
foreach(name convolve repeat)
  set(output ${kit}/generated/${name}.c)
  add_custom_command(OUTPUT ${output} COMMAND ${CMAKE_COMMAND} -E make_directory ${kit}/generated
                     COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${name}.c
                             ${CMAKE_CURRENT_SOURCE_DIR}/kernels/kernels.h ${kit}
                     COMMAND ${CMAKE_COMMAND} -E chdir ${kit} $<TARGET_FILE:aecute-gen> --target=opencl ${name}.c
                             -o ${name}-opencl.c -- -DVARIANT=on_opencl
                     COMMAND ${CMAKE_COMMAND} -E rename ${kit}/${name}-opencl.c ${output}
                     DEPENDS kernels/${name}.c kernels/kernels.h aecute-gen VERBATIM)
  list(APPEND generated ${output})
endforeach()

bench_object(beside_opencl on_cpu kernels/convolve.c ${with_gcc} --target=cpu -DVARIANT=on_cpu)
bench_object(beside_opencl plain_beside_opencl kernels/convolve.c gcc -O2 -ffp-contract=off -I${annotations}
             -DVARIANT=plain)
add_executable(opencl-bench opencl/main.c opencl/by_hand.c race.c ${generated} ${beside_opencl})
target_include_directories(opencl-bench PRIVATE ${PROJECT_SOURCE_DIR} ${annotations} kernels)
target_compile_definitions(opencl-bench PRIVATE _GNU_SOURCE WITH_CPU VARIANT=on_opencl)
target_compile_options(opencl-bench PRIVATE ${AECUTE_WARNINGS})
target_link_libraries(opencl-bench PRIVATE aecute_opencl aecute_cpu)
add_dependencies(bench opencl-bench)
target_compile_definitions(bench PRIVATE OPENCL_BENCH="$<TARGET_FILE:opencl-bench>")

set(copy ${CMAKE_COMMAND} -E copy)
set(copy_folder ${CMAKE_COMMAND} -E copy_directory)
add_custom_target(opencl_bench_kit
  COMMAND ${copy_folder} runtime/core ${kit}/runtime/core
  COMMAND ${copy_folder} runtime/opencl ${kit}/runtime/opencl
  COMMAND ${copy_folder} runtime/include ${kit}/runtime/include
  COMMAND ${copy_folder} tests/bench/opencl ${kit}/tests/bench/opencl
  COMMAND ${copy_folder} tests/bench/kernels ${kit}/tests/bench/kernels
  COMMAND ${copy_folder} ${OpenCL_INCLUDE_DIR}/CL ${kit}/include/CL
  COMMAND ${copy} aecute/include/aecute.h ${PROJECT_BINARY_DIR}/runtime/opencl/device_headers.h ${kit}/include
  COMMAND ${copy} tests/bench/race.c tests/bench/race.h ${kit}/tests/bench
  COMMAND ${copy} tests/bench/opencl/build.sh ${kit}
  DEPENDS ${generated} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Packing ${kit}" VERBATIM)
