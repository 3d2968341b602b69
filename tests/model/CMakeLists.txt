add_library(model_test_support STATIC arithmetic.c trial.c)
target_link_libraries(model_test_support PUBLIC aecute_model PkgConfig::CMOCKA)
target_compile_options(model_test_support PRIVATE ${AECUTE_WARNINGS})

foreach(suite affine dependences describe fold polynomial)
  aecute_unit_test(model_${suite} SOURCES ${suite}_test.c LIBRARIES model_test_support)
endforeach()
