find_package(OpenMP REQUIRED COMPONENTS C)

aecute_unit_test(overlap SOURCES overlap_test.c LIBRARIES aecute_core)
aecute_unit_test(tiling SOURCES tiling_test.c LIBRARIES aecute_core)
aecute_unit_test(team SOURCES team_test.c LIBRARIES aecute_cpu OpenMP::OpenMP_C)
set_property(TEST unit/team PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive)
target_compile_definitions(test_team PRIVATE _DEFAULT_SOURCE)
