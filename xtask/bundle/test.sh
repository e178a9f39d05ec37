#!/bin/sh
# Runs every test and example in both link modes. Arguments are a launcher, such as
# `compute-sanitizer`. It needs an NVIDIA GPU and its OpenCL driver, PoCL, clinfo, and on the
# loader's path the major version of CUDA that the bundle was built with.
cd "$(dirname "$0")" || exit
failed=
for program in tests/* examples/*; do
    echo "== $program"
    case $program in
        tests/*) "$@" "$program" --include-ignored --quiet ;;
        *) "$@" "$program" ;;
    esac || failed="$failed $program"
done
[ -z "$failed" ] || { echo "FAILED:$failed"; exit 1; }
echo "All passed."
