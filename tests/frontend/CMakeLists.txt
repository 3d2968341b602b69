foreach(suite lowering surroundings limits)
  aecute_unit_test(frontend_${suite} SOURCES ${suite}_test.c reading.c LIBRARIES aecute_frontend)
  target_compile_definitions(test_frontend_${suite} PRIVATE
    INCLUDE_DIRECTORY="${PROJECT_SOURCE_DIR}/aecute/include" _POSIX_C_SOURCE=200809L)
endforeach()
