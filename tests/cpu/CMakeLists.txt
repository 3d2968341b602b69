foreach(name choices windows)
  aecute_unit_test(cpu_${name} SOURCES ${name}_test.c ../frontend/reading.c LIBRARIES aecute_frontend aecute_backend_cpu)
  target_compile_definitions(test_cpu_${name} PRIVATE
    INCLUDE_DIRECTORY="${PROJECT_SOURCE_DIR}/aecute/include" _POSIX_C_SOURCE=200809L)
endforeach()
aecute_python_test(cpu/vector_math test_vector_math)
