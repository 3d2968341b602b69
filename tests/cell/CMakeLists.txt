foreach(name model faults)
  aecute_unit_test(cell_${name} SOURCES ${name}_test.c LIBRARIES aecute_cell)
  target_compile_definitions(test_cell_${name} PRIVATE _GNU_SOURCE)
endforeach()

aecute_python_test(tools/cell test_cell)

# A sample of the drop-in programs, with one for each way in which data moves. docs/cell.md says how to run them all.
set(programs ${PROJECT_SOURCE_DIR}/tests/programs)
set(small_sample edge/syntax_aggregates.c edge/missing_corners.c run/smith_waterman.c)
set(sample edge/beyond_local_memory.c edge/memory_ends.c edge/read_only_pages.c edge/threads.c
    edge/struct_members.c run/bit_reverse.c run/closest_to_mean.c run/equalize.c run/fractal.c run/gotoh_rows.c
    run/harris.c run/jacobi.c run/recurrence_rows.c run/spmv_csr.c stops/index_outside_shape.c ${small_sample})
list(TRANSFORM small_sample PREPEND ${programs}/)
list(TRANSFORM sample PREPEND ${programs}/)
list(APPEND sample ${programs}/cell)
set(harness Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/harness/check_programs.py --build ${PROJECT_BINARY_DIR})
if(AECUTE_SANITIZE)
  add_test(NAME programs/cell COMMAND ${harness} -c cell-sanitize ${small_sample} ${programs}/cell)
else()
  add_test(NAME programs/cell COMMAND ${harness} -c cell ${sample})
  add_test(NAME programs/cell_all_spes COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/all_spes.py
           --build ${PROJECT_BINARY_DIR} adi dither edit_distance fft gemm k_means seidel spmv_csr)
  add_test(NAME random/cell COMMAND aecute-random --target=cell --seed=200 --count=25 --damaged=0 --optimise=0 --jobs=1
                                    --max-failures=1 --shrink=10)
  add_test(NAME programs/cell_big_endian COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/big_endian.py
                                                 --build ${PROJECT_BINARY_DIR} ${small_sample})
  set_tests_properties(programs/cell_big_endian PROPERTIES SKIP_RETURN_CODE 77)
  set_tests_properties(programs/cell_all_spes PROPERTIES LABELS programs)
  set_tests_properties(random/cell PROPERTIES LABELS random)
endif()
set_tests_properties(programs/cell PROPERTIES LABELS programs)
