bench_object(objects ours kernels/stencils.c ${with_gcc} --target=cpu -DVARIANT=ours)
bench_object(objects native kernels/stencils.c gcc -O3 -march=native -I${annotations} -DVARIANT=native)
bench_object(objects plain kernels/stencils.c gcc -O3 -march=native -ffp-contract=off -I${annotations} -DVARIANT=plain)
bench_section(stencils SOURCES main.c ${objects} LIBRARIES aecute_cpu)
