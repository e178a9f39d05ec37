"""Shows that the plugin and PyTorch share each library, whichever is called first.

usage: python3 with_torch.py libplugin.so gpu|no-gpu [<a toolkit for CUDA_HOME>]...
"""

import ctypes
import os
import subprocess
import sys

ORDERS = ("plugin-first", "torch-first")


def mapped(stem: str) -> set[str]:
    with open("/proc/self/maps") as maps:
        return {line.split(maxsplit=5)[5].strip() for line in maps if f"/lib{stem}.so" in line}


def compute(plugin: ctypes.CDLL) -> None:
    import torch

    ones = torch.ones(64, 64, device="cuda")
    assert (ones @ ones).sum().item() == 64**3
    assert abs(plugin.plugin_own_norm() - 5) < 1e-5
    # A handle works only in the copy of cuBLAS that made it.
    norm = plugin.plugin_norm(torch.cuda.current_blas_handle(), ones.data_ptr(), ones.numel())
    assert abs(norm - 64) < 1e-3, norm
    assert (ones @ ones).sum().item() == 64**3
    assert torch.conv2d(ones[None, None], ones[None, None, :3, :3]).max().item() == 9


def check(path: str, has_gpu: bool, order: str) -> None:
    plugin = ctypes.CDLL(os.path.abspath(path))
    files = {stem: plugin[f"plugin_{stem}"] for stem in ("cublas", "cudnn", "nccl")}
    for function in files.values():
        function.restype = ctypes.c_char_p
    plugin.plugin_own_norm.restype = ctypes.c_float
    plugin.plugin_norm.restype = ctypes.c_float
    plugin.plugin_norm.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int]

    if order == "plugin-first":
        norm = plugin.plugin_own_norm()
        assert mapped("cudart") and (abs(norm - 5) < 1e-5 or not has_gpu)
        for function in files.values():
            assert os.path.exists(function()), function()
    import torch

    plugin.plugin_own_norm()
    if has_gpu:
        compute(plugin)

    for stem, function in files.items():
        assert mapped(stem) == {os.path.realpath(os.fsdecode(function()))}, (mapped(stem), function())
    packages = os.path.realpath(os.path.join(torch.__path__[0], ".."))
    for stem in ("cublas", "cublasLt", "cudart", "nvrtc", "nccl", "cudnn", "cudnn_graph", "cudnn_ops"):
        assert [it.startswith(packages) for it in mapped(stem)] == [True], mapped(stem)
    print(f"{order}, CUDA_HOME={os.environ['CUDA_HOME']}: one copy of each, in {packages}")


def main(path: str = "", hardware: str = "", *toolkits: str) -> None:
    if hardware not in ("gpu", "no-gpu"):
        sys.exit(__doc__)
    if "TORCH_TEST_ORDER" in os.environ:
        return check(path, hardware == "gpu", os.environ["TORCH_TEST_ORDER"])
    others = {name: value for name, value in os.environ.items() if not name.endswith("_LIB_DIR")}
    for toolkit in ("", *toolkits):
        for order in ORDERS:
            variables = others | {"CUDA_PATH": "", "CUDA_HOME": toolkit, "TORCH_TEST_ORDER": order}
            subprocess.run([sys.executable, __file__, path, hardware], env=variables, check=True)


main(*sys.argv[1:])
