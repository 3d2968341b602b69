find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(test convolve fractal cmake_package)
  add_test(NAME examples/${test} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${test}.py)
  set_tests_properties(examples/${test} PROPERTIES ENVIRONMENT BUILD_FOLDER=${PROJECT_BINARY_DIR})
endforeach()
add_test(NAME examples/demo COMMAND ${PROJECT_SOURCE_DIR}/examples/convolve/demo.sh ${PROJECT_BINARY_DIR})
