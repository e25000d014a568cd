"""Lets one suite run on a GPU, on opencudart's CPU driver, and with neither."""

import cupy
import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "real_gpu: too large for the CPU driver, or measures speed")


def pytest_runtest_setup(item: pytest.Item) -> None:
    try:
        name = cupy.cuda.runtime.getDeviceProperties(0)["name"]
    except cupy.cuda.runtime.CUDARuntimeError:
        pytest.skip("no CUDA device: try `opencudart run --cpu -- pytest`")
    if name == b"opencudart CPU" and item.get_closest_marker("real_gpu"):
        pytest.skip("needs a real GPU")
