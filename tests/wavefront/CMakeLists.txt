aecute_unit_test(cpu_pipeline SOURCES pipeline_test.c LIBRARIES aecute_cpu)
aecute_python_test(wavefront/lanes test_lanes)
