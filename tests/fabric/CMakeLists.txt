foreach(name machine diagnosis pipe progress sharing)
  aecute_unit_test(fabric_${name} SOURCES ${name}_test.c LIBRARIES aecute_fabric)
endforeach()

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME tools/fabric COMMAND Python3::Interpreter -B -m unittest test_target
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(tools/fabric PROPERTIES LABELS tools TIMEOUT 600 ENVIRONMENT
                     "AECUTE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
