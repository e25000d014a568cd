"""Leads JAX to the CPU driver. `opencudart run --cpu` puts this where JAX looks for plug-ins."""

import importlib
import os
import sys

# XLA's own copies of these compilers are linked in, so their cubins would keep no PTX. ptxas's do.
COMPILER_FLAGS = ["--xla_gpu_enable_libnvptxcompiler=false", "--xla_gpu_enable_libnvjitlink=false"]
# Timing kernels here takes long, and tells nothing.
TUNING_FLAGS = ["--xla_gpu_autotune_level=0"]


def initialize() -> None:
    # The user's flags come last, and so win.
    os.environ["XLA_FLAGS"] = " ".join([*COMPILER_FLAGS, *TUNING_FLAGS, os.environ.get("XLA_FLAGS", "")])

    # Without NVIDIA's device files JAX would take its own CPU back end, and say nothing.
    hardware = vars(importlib.import_module("jax._src.hardware_utils"))
    if "has_visible_nvidia_gpu" in hardware:
        hardware["has_visible_nvidia_gpu"] = lambda: True
    else:
        print("opencudart: this JAX may pass over the CPU driver: check jax.devices()", file=sys.stderr)
