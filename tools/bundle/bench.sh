#!/bin/sh
# Compares GPU calls with the same calls in C, in both link modes. It needs what test.sh needs.
cd "$(dirname "$0")" || exit
for _ in 1 2 3 4 5; do ./driver_query-c || exit; done
for mode in shared runtime; do
    echo "== $mode"
    "./gpu-$mode" ./gpu-c || exit
done
wheels=$(python3 -c 'import nvidia; print(*nvidia.__path__[:1])')
for path in "$LD_LIBRARY_PATH" "$wheels/cudnn/lib:$wheels/cu13/lib:$LD_LIBRARY_PATH"; do
    echo "== the first use of cuDNN, with LD_LIBRARY_PATH=$path"
    for work in version convolution; do
        env -u CUDA_PATH -u CUDA_HOME LD_LIBRARY_PATH="$path" ./first_cudnn_call-runtime $work ./first_cudnn_call-c || exit
    done
done
