#!/bin/sh
# Runs every test and example in both link modes. Arguments are a launcher, such as
# `compute-sanitizer`. It needs an NVIDIA GPU and its OpenCL and EGL drivers, libEGL, PoCL,
# PyTorch, and on the loader's path a toolkit of the major version that the bundle was built with.
cd "$(dirname "$0")" || exit
unset CUDA_PATH CUDA_HOME CUDA_ROOT
failed=
# A sanitizer would count the calls that two tests make fail, and it crashes at exit if two threads
# created contexts at once.
options="--include-ignored --quiet ${1:+--skip=is_rejected --test-threads=1}"

run() {
    echo "== $*"
    "$@" || failed="$failed
  $*"
}

for program in tests/*; do
    run "$@" "$program" $options
done
for program in examples/*; do
    run "$@" "$program"
done
for program in tests/opencl-*; do
    run "$program" --platform=NVIDIA --quiet
done

# One binary on each runtime, beside the installed cuBLAS, cuRAND and NVRTC.
for runtime in "$PWD"/runtimes/*; do
    for name in libraries stream_capture; do
        run env CUDART_LIB_DIR="$runtime/lib" "$@" tests/$name-runtime $options
    done
done
run env CUDA_DRIVER_LIB_DIR="$PWD/old-driver" KERNELS_TEST_HAS_OLD_DRIVER=1 \
    tests/libraries-runtime --ignored kernels::driver::
run python3 with_torch.py ./libplugin.so gpu /usr/local/cuda "$PWD"/runtimes/*

[ -z "$failed" ] || { echo "FAILED:$failed"; exit 1; }
echo "All passed."
