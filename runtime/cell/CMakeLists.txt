aecute_runtime(aecute_cell aecute_core)
target_include_directories(aecute_cell PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include/aecute/cell)
