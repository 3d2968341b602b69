list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR})
find_package(LibClang 19 REQUIRED)
find_package(Threads REQUIRED)

aecute_layer(aecute_frontend aecute_ir)
target_link_libraries(aecute_frontend PRIVATE LibClang::LibClang Threads::Threads)
target_compile_definitions(aecute_frontend PRIVATE
  _XOPEN_SOURCE=700 CLANG_RESOURCE_DIRECTORY="${LibClang_RESOURCE_DIR}")

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=include/omp.h OUTPUT_VARIABLE openmp_header
                OUTPUT_STRIP_TRAILING_WHITESPACE)
configure_file(omp.h.in ${PROJECT_BINARY_DIR}/include/aecute-openmp/omp.h @ONLY)
