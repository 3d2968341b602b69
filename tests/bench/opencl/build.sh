#!/bin/sh
# Builds the portable OpenCL benchmark in the folder that the target opencl_bench_kit makes.
set -eu
cd "$(dirname "$0")"
flags="-std=c11 -O2 -ffp-contract=off -D_GNU_SOURCE -I. -Iruntime/include -Iinclude"
# shellcheck disable=SC2086
{
    ${CC:-cc} $flags -DVARIANT=plain -c tests/bench/kernels/convolve.c -o plain.o
    ${CC:-cc} $flags -Itests/bench/kernels -DVARIANT=on_opencl plain.o generated/*.c tests/bench/race.c tests/bench/opencl/*.c \
        runtime/core/*.c runtime/opencl/*.c ${OPENCL_LIBRARY:--l:libOpenCL.so.1} -lm -pthread -o opencl-bench
}
echo "Run $PWD/opencl-bench"
