# Gives this build the names that find_package(Aecute) gives an installation, and installs the package.
add_library(aecute_plain INTERFACE)
target_include_directories(aecute_plain INTERFACE ${PROJECT_SOURCE_DIR}/aecute/include)
foreach(target plain cpu fabric cell)
  add_library(Aecute::${target} ALIAS aecute_${target})
endforeach()
if(TARGET aecute_opencl)
  add_library(Aecute::opencl ALIAS aecute_opencl)
endif()
add_executable(Aecute::gen ALIAS aecute-gen)
include(${CMAKE_CURRENT_SOURCE_DIR}/AecuteKernels.cmake)

install(FILES AecuteConfig.cmake AecuteKernels.cmake DESTINATION lib/cmake/Aecute)
