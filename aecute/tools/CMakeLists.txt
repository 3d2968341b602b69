add_library(aecute_tool STATIC tool.c targets.c output.c)
target_link_libraries(aecute_tool PUBLIC aecute_backend_cpu aecute_backend_fabric aecute_backend_cell aecute_backend_opencl)
target_compile_definitions(aecute_tool PRIVATE AECUTE_VERSION="${PROJECT_VERSION}")

add_executable(aecute-gen gen.c loop_edits.c patch.c suggest.c)
target_link_libraries(aecute-gen PRIVATE aecute_tool aecute_frontend)
# Linked whole, two layers that define one name are an error; otherwise the linker silently takes the first.
get_property(layers GLOBAL PROPERTY AECUTE_LAYERS)
list(JOIN layers , layers)
set_property(TARGET aecute-gen PROPERTY LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,${layers})

# It runs aecute-gen rather than link it, so that files without kernels do not wait for libclang to load.
add_executable(aecute-cc cc.c cc_arguments.c)
target_link_libraries(aecute-cc PRIVATE aecute_tool)
get_property(runtimes GLOBAL PROPERTY AECUTE_RUNTIMES)
add_dependencies(aecute-cc aecute-gen ${runtimes})

foreach(target aecute_tool aecute-gen aecute-cc)
  target_compile_options(${target} PRIVATE ${AECUTE_WARNINGS})
  target_compile_definitions(${target} PRIVATE _DEFAULT_SOURCE)
endforeach()

# The tools find these from their own path.
install(TARGETS aecute-gen aecute-cc RUNTIME DESTINATION bin)
install(TARGETS ${runtimes} ARCHIVE DESTINATION lib)
install(FILES ${PROJECT_SOURCE_DIR}/aecute/include/aecute.h DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/include/aecute DESTINATION include)
