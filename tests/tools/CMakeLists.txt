foreach(suite commands compare host_file page tune variables)
  aecute_python_test(tools/${suite} test_${suite})
endforeach()
