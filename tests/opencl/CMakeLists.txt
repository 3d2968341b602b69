aecute_unit_test(opencl_runs SOURCES runs_test.c LIBRARIES aecute_opencl)
if(AECUTE_SANITIZE)
  return()
endif()

aecute_python_test(opencl/target test_devices)
aecute_python_test(opencl/shapes test_shapes)

# PoCL takes a second for each kernel and shape, so all programs are tried only if AECUTE_TEST_ALL=1 is set.
set(programs ${PROJECT_SOURCE_DIR}/tests/programs)
if("$ENV{AECUTE_TEST_ALL}" STREQUAL 1)
  set(on_pocl run edge stops)
  set(on_oclgrind run edge stops)
  set(kernels 500)
else()
  set(on_pocl edge/beyond_local_memory.c edge/guarded_pointers.c edge/missing_corners.c edge/overlap_rows.c
      edge/read_only_pages.c edge/reserved_names.c edge/stale_guards.c edge/threads.c stops/read_outside_region.c)
  set(device_flags -cl-opt-disable)
  set(on_oclgrind edge/awkward_tiles.c edge/exact_reductions.c edge/last_assignment.c edge/struct_members.c)
  set(kernels 8)
endif()
set(check Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/harness/check_programs.py --build ${PROJECT_BINARY_DIR})
add_test(NAME opencl/pocl COMMAND ${check} -c opencl ${on_pocl} WORKING_DIRECTORY ${programs})
add_test(NAME opencl/oclgrind COMMAND ${check} -c oclgrind ${on_oclgrind} WORKING_DIRECTORY ${programs})
add_test(NAME opencl/random COMMAND aecute-random --target=opencl --count=${kernels} --jobs=1 --max-failures=1
         --shrink=10)
set_tests_properties(opencl/pocl opencl/oclgrind opencl/random PROPERTIES LABELS opencl TIMEOUT 3600)
set_tests_properties(opencl/pocl PROPERTIES ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=${device_flags})
