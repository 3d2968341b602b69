#!/usr/bin/env bash
# Checks the format of all the project's code and lints it. Usage: lint.sh BUILD_FOLDER
set -euo pipefail

build=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
folders=(aecute backends examples frontend runtime tests)

# The benchmark's shims can be parsed only where their peer is installed, and then the build lists them.
parsable() {
    local file
    while IFS= read -rd '' file; do
        if [[ $file != tests/bench/*peers/* ]] || grep -qF "/$file\"" "$build/compile_commands.json"; then
            printf '%s\0' "$file"
        fi
    done
}

tidy() {
    xargs -0 -P "$(nproc)" -I '{}' clang-tidy-19 --quiet --extra-arg=-fno-caret-diagnostics \
        --extra-arg=-idirafter"$build/include/aecute-openmp" '{}' "$@"
}

# Every check runs, so that one pass shows all there is to fix.
set +e
status=0
trap 'status=1' ERR

echo 'lint: clang-format'
find "${folders[@]}" \( -name '*.[ch]' -o -name '*.cpp' \) -exec clang-format-19 --dry-run --Werror {} +

echo 'lint: shellcheck'
find "${folders[@]}" -name '*.sh' -exec shellcheck run .ci/run docs/pictures/draw.sh {} +

echo 'lint: mypy'
find "${folders[@]}" -name '*.py' -exec mypy --strict --no-error-summary --cache-dir "$build/mypy" {} +

echo 'lint: clang-tidy'
shopt -s nullglob
annotated=(tests/programs tests/bench/kernels tests/bench/*/kernels)
find "${folders[@]}" \( -path tests/programs -o -path 'tests/bench/*kernels' \) -prune -o \
    \( -name '*.c' -o -name '*.cpp' \) -print0 | parsable | tidy -p "$build"
# What is refused need not be valid C.
find "${annotated[@]}" tests/bench/peers/polly.c -name refused -prune -o -name '*.c' -print0 |
    tidy -- -std=c11 -I. -Iaecute/include -DVARIANT=variant
exit "$status"
