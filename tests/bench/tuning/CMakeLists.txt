bench_section(tuning SOURCES main.c ../corpus/builds.c)
add_dependencies(bench-tuning aecute-cc aecute-gen)
