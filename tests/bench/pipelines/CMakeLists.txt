bench_object(objects ours kernels/pipelines.c ${with_gcc} --target=cpu -DVARIANT=ours)
bench_object(objects contracted kernels/pipelines.c ${with_gcc} --target=cpu --fp=contract -DVARIANT=contracted)
bench_object(objects native kernels/pipelines.c gcc -O3 -march=native -I${annotations} -DVARIANT=native)
bench_object(objects plain kernels/pipelines.c gcc -O2 -ffp-contract=off -I${annotations} -DVARIANT=plain)
bench_section(pipelines SOURCES main.c ${objects} LIBRARIES aecute_cpu)

if(TARGET bench_opencv)
  set_source_files_properties(peers/opencv.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
  target_sources(bench-pipelines PRIVATE peers/opencv.cpp)
  target_link_libraries(bench-pipelines PRIVATE bench_opencv)
endif()

if(TARGET bench_halide)
  add_executable(schedule_pipelines peers/halide_schedule.cpp)
  target_include_directories(schedule_pipelines PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(schedule_pipelines PRIVATE -O0)
  target_link_libraries(schedule_pipelines PRIVATE bench_halide)
  add_custom_command(OUTPUT scheduled.o
                     COMMAND env HL_DEBUG_AUTOSCHEDULE=-1 $<TARGET_FILE:schedule_pipelines> ${HALIDE_AUTOSCHEDULER}
                             scheduled.o
                     DEPENDS schedule_pipelines COMMENT "Autoscheduling Halide's blur and Harris" VERBATIM)
  target_sources(bench-pipelines PRIVATE peers/halide.c ${CMAKE_CURRENT_BINARY_DIR}/scheduled.o)
  target_include_directories(bench-pipelines SYSTEM PRIVATE ${HALIDE_HEADERS}/halide14)
  target_link_libraries(bench-pipelines PRIVATE ${CMAKE_DL_LIBS})
endif()
