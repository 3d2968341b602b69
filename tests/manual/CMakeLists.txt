foreach(suite pages projects)
  aecute_python_test(manual/${suite} test_${suite})
endforeach()
