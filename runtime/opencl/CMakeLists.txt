find_package(OpenCL 1.2)
if(NOT OpenCL_FOUND)
  message(WARNING "OpenCL's headers or its ICD loader are missing, so programs for the target opencl cannot be linked")
  return()
endif()

# The device's headers go into the library as text, so that a program needs no file beside it.
set(embedded "")
foreach(name scalar grid stage long_vectors complex wide)
  set(header ${PROJECT_SOURCE_DIR}/runtime/include/aecute/opencl_c/${name}.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND embedded "static const char ${name}_header[] = {${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT device_headers.h CONTENT "${embedded}")

aecute_runtime(aecute_opencl aecute_core OpenCL::OpenCL ${OpenCL_LIBRARY})
target_include_directories(aecute_opencl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
