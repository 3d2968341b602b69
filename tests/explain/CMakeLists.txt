find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(suite explanations remedies suggestions suggested_programs)
  add_test(NAME explain/${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(explain/${suite} PROPERTIES LABELS tools TIMEOUT 600
                       ENVIRONMENT "AECUTE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools")
endforeach()
