#!/bin/sh
# Runs every test and example in both link modes. Arguments are a launcher, such as
# `compute-sanitizer`. It needs an H100 or a similar GPU, its OpenCL and EGL drivers, libEGL, PoCL,
# PyTorch, and on the dynamic loader's path NCCL, cuDNN and a toolkit of the major version that the bundle was built with.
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

# PyTorch's wheels are other releases than the system's.
wheels=$(python3 -c 'import nvidia; print(*nvidia.__path__[:1])')
on_wheels() {
    run env LD_LIBRARY_PATH="$wheels/nccl/lib:$wheels/cudnn/lib:$LD_LIBRARY_PATH" "$@"
}
for mode in shared runtime; do
    on_wheels tests/libraries-$mode $options --nocapture nccl:: cudnn::
    on_wheels examples/convolution-$mode
    on_wheels examples/attention-$mode
done
# Each install is named while the other is on the dynamic loader's path.
system=/usr/lib/x86_64-linux-gnu
for program in "tests/libraries-runtime $options --nocapture nccl:: cudnn::" examples/convolution-runtime; do
    on_wheels CUDNN_PATH=$system NCCL_HOME=$system $program
    run env LD_LIBRARY_PATH="$system:$LD_LIBRARY_PATH" CUDNN_PATH="$wheels/cudnn" NCCL_HOME="$wheels/nccl" $program
done

# One binary on the last runtime of each major version, beside the installed cuBLAS, cuRAND and NVRTC.
for major in 11 12 13; do
    runtime=$(ls -dv "$PWD/runtimes/$major".* | tail -1)
    for name in libraries stream_capture; do
        run env CUDART_LIB_DIR="$runtime/lib" "$@" tests/$name-runtime $options
    done
    run python3 with_torch.py ./libplugin.so gpu "$runtime"
done
run python3 with_torch.py ./libplugin.so gpu /usr/local/cuda
run env CUDA_DRIVER_LIB_DIR="$PWD/drivers/11.8" tests/libraries-runtime --ignored kernels::driver::
run ./answers runtime "" "$PWD"/runtimes/*/lib
run ./answers driver "" "$PWD"/drivers/*

run sh kernels/test.sh

[ -z "$failed" ] || { echo "FAILED:$failed"; exit 1; }
echo "All passed."
