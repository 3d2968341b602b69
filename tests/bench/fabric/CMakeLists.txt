bench_object(on_fabric fabric kernels/measured.c ${with_gcc} --target=fabric)
bench_object(plain plain kernels/measured.c gcc -O3 -ffp-contract=off -I${annotations})
add_executable(measured_on_fabric ${on_fabric})
add_executable(measured_plain ${plain})
set_target_properties(measured_on_fabric measured_plain PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(measured_on_fabric PRIVATE aecute_fabric m)
target_link_libraries(measured_plain PRIVATE m)

bench_section(fabric-bounds SOURCES main.c LIBRARIES aecute_fabric)
add_dependencies(bench-fabric-bounds measured_on_fabric measured_plain)
target_compile_definitions(bench-fabric-bounds PRIVATE ON_FABRIC="$<TARGET_FILE:measured_on_fabric>"
                                                       PLAIN="$<TARGET_FILE:measured_plain>")
