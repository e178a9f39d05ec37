#!/bin/sh
# Runs the programs and the Python extensions that have kernels of their own.
cd "$(dirname "$0")" || exit
unset CUDA_PATH CUDA_HOME CUDA_ROOT
status=0
# Programs that were built on wheels run on PyTorch's wheels, and the others on the system's toolkit.
environment=$(python3 -c 'import sys; print(sys.prefix)')

run() {
    case "$*" in
        *AutoOnWheels*) set -- env VIRTUAL_ENV="$environment" "$@" ;;
    esac
    if printed=$("$@" 2>&1); then
        echo "ok: $*:" $printed
    else
        echo "FAILED: $*: $printed"
        status=1
    fi
}

for program in check-*; do
    run "./$program" gpu
done
for program in example-*; do
    run "./$program"
done
for plugin in plugin-*; do
    run python3 with_torch.py "$plugin" plugin-first
    run python3 with_torch.py "$plugin" torch-first
done
exit $status
