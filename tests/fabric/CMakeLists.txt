foreach(name pipeline machine diagnosis)
  aecute_unit_test(fabric_${name} SOURCES ${name}_test.c LIBRARIES aecute_fabric)
endforeach()
