file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(aecute-random ${sources})
set_target_properties(aecute-random PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(aecute-random PRIVATE ${AECUTE_WARNINGS})
target_compile_definitions(aecute-random PRIVATE AECUTE_TOOLS="${PROJECT_BINARY_DIR}/bin"
                           AECUTE_DRIVER="${CMAKE_CURRENT_SOURCE_DIR}/driver.h")
target_link_libraries(aecute-random PRIVATE PkgConfig::GLIB)

# Three files of kernels, one for each instruction set. A sanitized build tries one, with sanitized code.
if(AECUTE_SANITIZE)
  set(quick --seed=100 --count=25 "--cflags=-fsanitize=address,undefined -fno-sanitize-recover=all")
else()
  set(quick --count=75 --damaged=50)
endif()
add_test(NAME random/cpu COMMAND aecute-random ${quick} --jobs=1 --max-failures=1 --shrink=40)
set_tests_properties(random/cpu PROPERTIES LABELS random TIMEOUT 900)
add_test(NAME random/recurrences COMMAND aecute-random --recurrences --seed=50 --count=25 --optimise=0 --jobs=1
                                         --max-failures=1 --shrink=40)
set_tests_properties(random/recurrences PROPERTIES LABELS random TIMEOUT 900)
