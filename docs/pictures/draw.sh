#!/usr/bin/env bash
# Makes the manual's pictures, after ./run demo. It needs Chromium and ImageMagick.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")"
build=$(realpath ../../build)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# photograph PAGE SELECTOR PICTURE: only those of a kernel's parts that the selector matches.
photograph() {
    cat "$build/demo/$1" - >"$scratch/page.html" <<<"<style>main > :not(section), section > :not($2) { display: none }</style>"
    chromium --headless --no-sandbox --hide-scrollbars --user-data-dir="$scratch" --window-size=1240,1800 \
        --screenshot="$scratch/page.png" "file://$scratch/page.html" >/dev/null 2>&1
    convert "$scratch/page.png" -trim -bordercolor '#f6f7f9' -border 10 +dither -colors 255 -strip "PNG8:$3"
}

photograph align.html '.cards:has(.space, .wavefront)' alignment.png
photograph align.html '.cards:has(.timeline)' timelines.png
photograph convolve.html '.cards:has(.space, .routes), div:has(.region)' convolution.png

"$build/examples/convolve-cpu" "$build/demo/picture.png" "$scratch/emboss.png" --kernel emboss
"$build/examples/fractal-cell" "$scratch/fractal.png" --levels 5 --size 400
convert "$build/demo/picture.png" -resize 400 -quality 85 -strip original.jpg
convert "$scratch/emboss.png" -resize 400 -quality 85 -strip embossed.jpg
convert "$scratch/fractal.png" -strip fractal.png
