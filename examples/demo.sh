#!/usr/bin/env bash
# Compares the targets on a convolution and on an alignment, with built-in inputs.
# Usage: demo.sh BUILD_FOLDER [OPTION OF aecute-compare...]
set -euo pipefail

build=$(realpath "$1")
shift
results=$build/demo
examples=$(dirname "${BASH_SOURCE[0]}")
read -ra stb <<<"$(pkg-config --cflags --libs stb)"

mkdir -p "$results"
"$build/examples/draw-picture" "$results/picture.png"

printf '\nConvolution: a 7x7 Gaussian over a colour picture\n\n'
(
    cd "$examples/convolve"
    "$build/bin/aecute-compare" "$@" --html "$results/convolve.html" convolve.c main.c filter.c ../common/*.c \
        -D_GNU_SOURCE "${stb[@]}" -- "$results/picture.png" "$results/blurred.png"
)

printf '\nAlignment: Smith-Waterman on two DNA sequences\n\n'
(
    cd "$examples/align"
    "$build/bin/aecute-compare" "$@" --html "$results/align.html" align.c main.c pairs.c scheme.c sequences.c \
        traceback.c -D_GNU_SOURCE -lz
)

cat <<END

Open these to see the tiles, the regions, the fabric's routes, the wavefront and the generated code:
  $results/convolve.html
  $results/align.html
To do the same with a loop of your own, follow docs/tutorial.md.
END
