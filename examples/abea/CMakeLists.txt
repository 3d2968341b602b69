add_library(abea-files STATIC batch.c folder.c synthetic.c tsv.c)
target_compile_definitions(abea-files PUBLIC _GNU_SOURCE)
target_link_libraries(abea-files PUBLIC m)
add_example(abea KERNELS abea.c SOURCES main.c LIBRARIES abea-files)

# The traceback stays on the host.
aecute_target_kernels(abea-cpu TARGET cpu SOURCES traceback.c)
foreach(target plain fabric cell opencl)
  if(TARGET abea-${target})
    aecute_target_kernels(abea-${target} TARGET plain SOURCES traceback.c)
  endif()
endforeach()
