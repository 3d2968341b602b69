find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(suite commands host_file variables)
  add_test(NAME tools/${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(tools/${suite} PROPERTIES LABELS tools TIMEOUT 600 ENVIRONMENT AECUTE_BUILD=${PROJECT_BINARY_DIR})
endforeach()
