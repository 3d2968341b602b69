# find_package(Aecute) defines aecute_add_sources, the headers Aecute::plain, the runtimes Aecute::cpu, Aecute::fabric and
# Aecute::cell, and, if they were built, Aecute::opencl and the generator Aecute::gen.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(OpenMP COMPONENTS C)
include(${CMAKE_CURRENT_LIST_DIR}/AecuteKernels.cmake)

# The arguments after the name are what the library needs.
function(_aecute_import_runtime prefix name)
  add_library(Aecute::${name} STATIC IMPORTED)
  set_target_properties(Aecute::${name} PROPERTIES IMPORTED_LOCATION ${prefix}/lib/libaecute_${name}.a)
  target_link_libraries(Aecute::${name} INTERFACE ${ARGN})
endfunction()

function(_aecute_import)
  # CMake may have come by way of /lib, which on Debian is a link to /usr/lib.
  get_filename_component(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR} REALPATH)
  get_filename_component(prefix ${here}/../../.. ABSOLUTE)
  if(EXISTS ${prefix}/bin/aecute-gen)
    add_executable(Aecute::gen IMPORTED)
    set_target_properties(Aecute::gen PROPERTIES IMPORTED_LOCATION ${prefix}/bin/aecute-gen)
  endif()
  add_library(Aecute::plain INTERFACE IMPORTED)
  target_include_directories(Aecute::plain INTERFACE ${prefix}/include)
  _aecute_import_runtime(${prefix} core Aecute::plain Threads::Threads m)
  _aecute_import_runtime(${prefix} cpu Aecute::core ${OpenMP_C_LIBRARIES})
  _aecute_import_runtime(${prefix} fabric Aecute::core boost_context)
  _aecute_import_runtime(${prefix} cell Aecute::core)
  target_include_directories(Aecute::cell INTERFACE ${prefix}/include/aecute/cell)
  if(EXISTS ${prefix}/lib/libaecute_opencl.a)
    _aecute_import_runtime(${prefix} opencl Aecute::core OpenCL)
  endif()
endfunction()

if(NOT TARGET Aecute::plain)
  _aecute_import()
endif()
