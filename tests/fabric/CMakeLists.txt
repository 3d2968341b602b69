foreach(name machine diagnosis pipe progress sharing)
  aecute_unit_test(fabric_${name} SOURCES ${name}_test.c LIBRARIES aecute_fabric)
endforeach()

aecute_python_test(tools/fabric test_target)
aecute_python_test(tools/fabric_movement test_movement)
aecute_python_test(tools/fabric_spread test_spread)
aecute_python_test(tools/fabric_wavefront test_wavefront)
