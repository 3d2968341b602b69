bench_object(stencil stencil kernels/stencil.c ${with_gcc} --target=fabric)
add_executable(stencil_on_fabric ${stencil})
set_target_properties(stencil_on_fabric PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(stencil_on_fabric PRIVATE aecute_fabric)

add_library(bench_stencil_rows STATIC stencil_rows.c)
add_dependencies(bench_stencil_rows stencil_on_fabric)
target_compile_definitions(bench_stencil_rows PRIVATE STENCIL_ON_FABRIC="$<TARGET_FILE:stencil_on_fabric>")
target_link_libraries(bench_stencil_rows PUBLIC bench_support)

bench_section(simulator SOURCES simulator.c LIBRARIES bench_stencil_rows aecute_fabric)
bench_section(wafer ON_REQUEST SOURCES wafer.c LIBRARIES bench_stencil_rows aecute_fabric)

if(TARGET align-fabric)
  bench_section(fabric-wavefront SOURCES wavefront.c)
  add_dependencies(bench-fabric-wavefront align-fabric align-plain)
  target_compile_definitions(bench-fabric-wavefront PRIVATE ALIGN_ON_FABRIC="$<TARGET_FILE:align-fabric>"
                                                            ALIGN_PLAIN="$<TARGET_FILE:align-plain>")
endif()
