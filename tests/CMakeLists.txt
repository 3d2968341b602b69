pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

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

# aecute_python_test(suite/name module)
# A module of unittest cases in the calling folder, which may import tests/tools/support.py. Its label is the suite.
function(aecute_python_test name module)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  cmake_path(GET name PARENT_PATH suite)
  set_tests_properties(${name} PROPERTIES LABELS ${suite} TIMEOUT 1800 ENVIRONMENT
                       "AECUTE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
endfunction()

# Every folder with a CMakeLists.txt is a suite, but for the benchmark.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM suites REPLACE /CMakeLists.txt "")
list(REMOVE_ITEM suites bench)
if(NOT AECUTE_EXAMPLES)
  list(REMOVE_ITEM suites examples manual)
endif()
if(NOT TARGET aecute_opencl)
  list(REMOVE_ITEM suites opencl manual)
endif()
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
