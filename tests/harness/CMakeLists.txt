# Each file in tests/programs/{run,edge,refused,stops} is the test programs/<folder>/<name>.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# A sanitized build adds its own generator and runtime to the check of sanitized code.
if(AECUTE_SANITIZE)
  set(configurations -c sanitize)
else()
  set(configurations -c gcc -c clang -c fabric)
endif()

foreach(folder run edge refused stops)
  file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/programs/${folder}/*.c)
  foreach(program IN LISTS programs)
    cmake_path(GET program STEM LAST_ONLY name)
    add_test(NAME programs/${folder}/${name}
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_programs.py --build ${PROJECT_BINARY_DIR}
                     ${configurations} ${program})
    set_tests_properties(programs/${folder}/${name} PROPERTIES LABELS programs SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
