#!/usr/bin/env bash
# Filters a computed picture as plain C, on the fabric and on the CPU, and compares the results.
# Usage: demo.sh BUILD_FOLDER
set -euo pipefail

programs=$1/examples
pictures=$1/demo
row='  %-8s %-20s %-26s %s\n'
status=0

# Prints a field of the report's first kernel that has one other than zero.
reported() {
    grep -Eom1 "\"$2\": *[1-9][0-9]*" "$1" | grep -Eom1 '[0-9]+$'
}

run_on() {
    local target=$1 kernel=$2 time result=reference cycles=''
    local output=$pictures/$kernel-$target.png report=$pictures/$kernel-$target.json
    if ! time=$(AECUTE_FALLBACK=error AECUTE_REPORT=$report \
        "$programs/convolve-$target" "$pictures/picture.png" "$output" --kernel "$kernel" --time 2>&1); then
        echo "$time" >&2
        exit 1
    fi
    if [[ $target != plain ]]; then
        result='same bytes as plain'
        cmp -s "$output" "$pictures/$kernel-plain.png" || { result=DIFFERENT; status=1; }
    fi
    if [[ $target == fabric ]]; then
        time="$time to simulate"
        cycles=$(reported "$report" cycles)
    fi
    # shellcheck disable=SC2059
    printf "$row" "$target" "$result" "$time" "$cycles"
}

mkdir -p "$pictures"
"$programs/draw-picture" "$pictures/picture.png"
for kernel in gaussian emboss; do
    printf '\nconvolve-TARGET picture.png %s-TARGET.png --kernel %s\n' "$kernel" "$kernel"
    # shellcheck disable=SC2059
    printf "$row" TARGET result time 'modelled cycles'
    for target in plain fabric cpu; do
        run_on "$target" "$kernel"
    done
done

cat <<END

Pictures and reports:  $pictures/
The annotated loops:   $(dirname "$0")/convolve.c
Generated for the CPU: $programs/convolve/convolve-cpu-generated/
And for the fabric:    $programs/convolve/convolve-fabric-generated/
Your own picture:      $programs/convolve-cpu IN OUT --kernel sharpen
END
exit "$status"
