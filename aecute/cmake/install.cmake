# The layout is fixed, since everything finds the rest from its own path. An installation may therefore be moved.
get_property(runtimes GLOBAL PROPERTY AECUTE_RUNTIMES)
install(TARGETS ${runtimes} ARCHIVE DESTINATION lib)
install(FILES ${PROJECT_SOURCE_DIR}/aecute/include/aecute.h DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/include/aecute DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/aecute RENAME copyright)

if(AECUTE_TOOLS)
  install(TARGETS aecute-gen aecute-cc aecute-compare RUNTIME DESTINATION bin)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/include/aecute-openmp DESTINATION include)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/aecute/tools/page DESTINATION share/aecute)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/man/ DESTINATION share/man/man1)
  install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION share/doc/aecute)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/aecute
          PATTERN man EXCLUDE)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(AecuteConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES AecuteConfig.cmake AecuteKernels.cmake ${CMAKE_CURRENT_BINARY_DIR}/AecuteConfigVersion.cmake
        DESTINATION lib/cmake/Aecute)

# The arguments after the flags for the compiler are those for the linker.
function(aecute_pkg_config name compile_flags)
  list(JOIN ARGN " " link_flags)
  configure_file(aecute.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endfunction()

find_package(OpenMP REQUIRED COMPONENTS C)
list(GET OpenMP_C_LIB_NAMES 0 openmp)
set(core -laecute_core -lm -pthread)
aecute_pkg_config(aecute "")
aecute_pkg_config(aecute-cpu "" [[-L${prefix}/lib]] -laecute_cpu -l${openmp} ${core})
aecute_pkg_config(aecute-fabric "" [[-L${prefix}/lib]] -laecute_fabric -lboost_context ${core})
aecute_pkg_config(aecute-cell [[-I${prefix}/include/aecute/cell]] [[-L${prefix}/lib]] -laecute_cell ${core})
if(TARGET aecute_opencl)
  aecute_pkg_config(aecute-opencl "" [[-L${prefix}/lib]] -laecute_opencl -lOpenCL ${core})
endif()
