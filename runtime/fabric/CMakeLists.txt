find_library(AECUTE_BOOST_CONTEXT boost_context REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(aecute_fabric STATIC ${sources})
set_target_properties(aecute_fabric PROPERTIES POSITION_INDEPENDENT_CODE ON
                                               ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(aecute_fabric PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_options(aecute_fabric PRIVATE ${AECUTE_WARNINGS})
target_link_libraries(aecute_fabric PUBLIC ${AECUTE_BOOST_CONTEXT})
