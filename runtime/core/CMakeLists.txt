find_package(Threads REQUIRED)

# The flags that link these library files. They name a folder only if the linker would not search it anyway.
function(aecute_link_flags result)
  set(flags "")
  foreach(library IN LISTS ARGN)
    if(library MATCHES "^(/.*)/lib([^/]+)\\.(so|a)$")
      if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND flags -L${CMAKE_MATCH_1})
      endif()
      list(APPEND flags -l${CMAKE_MATCH_2})
    elseif(IS_ABSOLUTE ${library})
      list(APPEND flags ${library})
    endif()
  endforeach()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# A library that is linked into users' programs: every source in the calling folder. The arguments are what it needs.
# The files among them become its property AECUTE_LINK_FLAGS, for aecute-cc, pkg-config and find_package.
function(aecute_runtime name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  aecute_link_flags(flags ${ARGN})
  set_property(TARGET ${name} PROPERTY AECUTE_LINK_FLAGS ${flags})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                           ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE ${AECUTE_WARNINGS} -fno-semantic-interposition)
  target_link_libraries(${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY AECUTE_RUNTIMES ${name})
endfunction()

aecute_runtime(aecute_core Threads::Threads m)
