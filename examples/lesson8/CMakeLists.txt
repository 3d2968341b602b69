add_executable(lesson8-fabric main.c programs.c)
target_link_libraries(lesson8-fabric PRIVATE Aecute::fabric)
