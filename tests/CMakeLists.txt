pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Test programs stay beside their sources' build folder; bin/ holds the product alone.
unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY)

# aecute_unit_test(name SOURCES ... LIBRARIES ...)
# A cmocka program, built as the target test_<name> and run as the test unit/<name>.
function(aecute_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(test_${name} PRIVATE ${AECUTE_WARNINGS})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} PkgConfig::CMOCKA)
  add_test(NAME unit/${name} COMMAND test_${name})
  set_tests_properties(unit/${name} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

# One add_subdirectory line for each suite, by name.

add_subdirectory(cpu)

add_subdirectory(explain)

add_subdirectory(cell)

add_subdirectory(fabric)

if(AECUTE_EXAMPLES)
  add_subdirectory(examples)
endif()

add_subdirectory(frontend)

add_subdirectory(harness)

add_subdirectory(model)
if(TARGET aecute_opencl)
  add_subdirectory(opencl)
endif()

add_subdirectory(random)

add_subdirectory(runtime)

add_subdirectory(tools)
