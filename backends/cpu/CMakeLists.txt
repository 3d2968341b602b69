aecute_layer(aecute_backend_cpu aecute_backend)

# The runtime is built against one OpenMP library, whichever compiler then links the user's program.
find_package(OpenMP REQUIRED COMPONENTS C)
list(GET OpenMP_C_LIBRARIES 0 openmp_library)
target_compile_definitions(aecute_backend_cpu PRIVATE AECUTE_OPENMP_LIBRARY="${openmp_library}")
