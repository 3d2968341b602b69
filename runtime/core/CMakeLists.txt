find_package(Threads REQUIRED)

# A library that is linked into users' programs: every source in the calling folder. The arguments are what it needs.
function(aecute_runtime name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                           ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE ${AECUTE_WARNINGS} -fno-semantic-interposition)
  target_link_libraries(${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY AECUTE_RUNTIMES ${name})
endfunction()

aecute_runtime(aecute_core Threads::Threads m)
