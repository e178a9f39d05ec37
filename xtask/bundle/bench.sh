#!/bin/sh
# Compares GPU calls with the same calls in C, in both link modes. It needs what test.sh needs.
cd "$(dirname "$0")" || exit
for mode in shared runtime; do
    echo "== $mode"
    "./gpu-$mode" ./gpu-c || exit
done
