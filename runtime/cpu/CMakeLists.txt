find_package(OpenMP REQUIRED COMPONENTS C)
aecute_runtime(aecute_cpu aecute_core ${OpenMP_C_LIBRARIES})
target_link_libraries(aecute_cpu PRIVATE OpenMP::OpenMP_C)
