"""Runs the checks of an extension with its own kernel, before and after PyTorch is imported.

usage: python3 with_torch.py libkernel_plugin.so plugin-first|torch-first
"""

import ctypes
import os
import sys


def use_torch() -> None:
    import torch

    ones = torch.ones(64, 64, device="cuda")
    assert (ones @ ones).sum().item() == 64**3


def main(path: str = "", order: str = "") -> None:
    if order not in ("plugin-first", "torch-first"):
        sys.exit(__doc__)
    if order == "torch-first":
        use_torch()
    plugin = ctypes.CDLL(os.path.abspath(path))
    for _ in range(2):
        plugin.check(ctypes.c_bool(True))
        use_torch()


main(*sys.argv[1:])
