aecute_layer(aecute_backend_cpu aecute_backend)

# The runtime is built against one OpenMP library, whichever compiler then links the user's program.
find_package(OpenMP REQUIRED COMPONENTS C)
list(GET OpenMP_C_LIB_NAMES 0 openmp_name)
cmake_path(GET OpenMP_${openmp_name}_LIBRARY PARENT_PATH openmp_directory)
target_compile_definitions(aecute_backend_cpu PRIVATE
  AECUTE_OPENMP_NAME="${openmp_name}" AECUTE_OPENMP_DIRECTORY="${openmp_directory}")
