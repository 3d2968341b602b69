add_executable(lesson4-fabric main.c programs.c)
target_link_libraries(lesson4-fabric PRIVATE Aecute::fabric)
