foreach(suite lowering surroundings limits)
  aecute_unit_test(frontend_${suite} SOURCES ${suite}_test.c reading.c LIBRARIES aecute_frontend)
  target_compile_definitions(test_frontend_${suite} PRIVATE
    INCLUDE_DIRECTORY="${PROJECT_SOURCE_DIR}/aecute/include" _POSIX_C_SOURCE=200809L)
endforeach()

# Every annotation compiles in strict C99, with no header of the C library at hand.
add_library(frontend_plain_header OBJECT plain_header.c)
target_include_directories(frontend_plain_header PRIVATE ${PROJECT_SOURCE_DIR}/aecute/include)
target_compile_options(frontend_plain_header PRIVATE -nostdinc -pedantic -Wall -Wextra -Werror)
set_target_properties(frontend_plain_header PROPERTIES C_STANDARD 99)
add_test(NAME frontend/plain_header COMMAND ${CMAKE_NM} --undefined-only $<TARGET_OBJECTS:frontend_plain_header>)
set_tests_properties(frontend/plain_header PROPERTIES FAIL_REGULAR_EXPRESSION "ae_")

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME frontend/random_control
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/random_control.py --build ${PROJECT_BINARY_DIR})
