# find_package(Aecute) defines aecute_target_kernels, the generator Aecute::gen, the headers Aecute::plain, and the
# runtimes Aecute::cpu, Aecute::fabric, Aecute::cell and, if it was built, Aecute::opencl.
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
  get_filename_component(prefix ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.. ABSOLUTE)
  add_executable(Aecute::gen IMPORTED)
  set_target_properties(Aecute::gen PROPERTIES IMPORTED_LOCATION ${prefix}/bin/aecute-gen)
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

if(NOT TARGET Aecute::gen)
  _aecute_import()
endif()
