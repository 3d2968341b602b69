# The commands. Each links only the files of this library that it uses.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(gen|cc|compare)\\.c$")
add_library(aecute_tool STATIC ${sources})
target_link_libraries(aecute_tool PUBLIC aecute_backend_cpu aecute_backend_fabric aecute_backend_cell aecute_backend_opencl
                      PkgConfig::JANSSON)
target_compile_definitions(aecute_tool PUBLIC _DEFAULT_SOURCE PRIVATE AECUTE_VERSION="${PROJECT_VERSION}")
target_compile_options(aecute_tool PUBLIC ${AECUTE_WARNINGS})

set(link_flags "")
foreach(target IN LISTS AECUTE_TARGETS)
  if(TARGET aecute_${target})
    get_property(flags TARGET aecute_${target} PROPERTY AECUTE_LINK_FLAGS)
    list(PREPEND flags ${target} -laecute_${target})
    list(JOIN flags [[", "]] flags)
    string(APPEND link_flags "    (const char *const[]){\"${flags}\", NULL},\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT link_flags.h CONTENT "static const char *const *const link_flags[] = {\n${link_flags}    NULL};\n")
set_property(SOURCE targets.c PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_executable(aecute-gen gen.c)
target_link_libraries(aecute-gen PRIVATE aecute_tool aecute_frontend)
# Linked whole, two layers that define one name are an error; otherwise the linker silently takes the first.
get_property(layers GLOBAL PROPERTY AECUTE_LAYERS)
list(JOIN layers , layers)
set_property(TARGET aecute-gen PROPERTY LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,${layers})

# It runs aecute-gen rather than link it, so that files without kernels do not wait for libclang to load.
add_executable(aecute-cc cc.c)
target_link_libraries(aecute-cc PRIVATE aecute_tool)
get_property(runtimes GLOBAL PROPERTY AECUTE_RUNTIMES)
add_dependencies(aecute-cc aecute-gen ${runtimes})

add_executable(aecute-compare compare.c)
target_link_libraries(aecute-compare PRIVATE aecute_tool)
add_dependencies(aecute-compare aecute-cc)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/aecute)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/page ${PROJECT_BINARY_DIR}/share/aecute/page SYMBOLIC)
