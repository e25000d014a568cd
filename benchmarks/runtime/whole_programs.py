"""Times whole programs under NVIDIA's runtime and preloaded with ours, taking turns."""

import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
SIDES = {
    "nvidia": BUILD / "compat_tests/nvidia/libcudart.so.13",
    "ours": BUILD / "lib/opencudart/13/libcudart.so.13",
}

PYTORCH = """
import statistics, time
start = time.perf_counter()
import torch
print("import torch, ms:", (time.perf_counter() - start) * 1e3)

def median_ms(work):
    times = []
    for _ in range(7):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3

tensor = torch.ones(64 << 20)
print("tensor.cuda() of 256 MiB, ms:", median_ms(tensor.cuda))
weights = [p.data for _ in range(12) for p in torch.nn.TransformerEncoderLayer(1024, 16, 4096).parameters()]
print("weights of a 150M-parameter model, ms:", median_ms(lambda: [w.cuda() for w in weights]))
"""

# Registers and withdraws as many kernels as a library might, through the compiler's own entry points.
REGISTRATION = """
import ctypes, time
runtime = ctypes.CDLL(None)
runtime.__cudaRegisterFatBinary.restype = ctypes.c_void_p
for count in (25_000, 250_000):
    wrapper = (ctypes.c_int * 6)(0x466243B1, 1)
    start = time.perf_counter()
    handle = ctypes.c_void_p(runtime.__cudaRegisterFatBinary(wrapper))
    for index in range(count):
        runtime.__cudaRegisterFunction(handle, 16 * (count + index), b"k", b"k", -1, *[None] * 5)
    runtime.__cudaRegisterFatBinaryEnd(handle)
    runtime.__cudaUnregisterFatBinary(handle)
    each = (time.perf_counter() - start) / count
    print(f"registering each of {count} kernels from Python, us:", each * 1e6)
"""


def figures(name: str, command: Sequence[str | Path], runtime: Path) -> Iterator[tuple[str, float]]:
    """What the command prints as `label: number` or, if nothing, its time. Then its peak memory."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, env={**os.environ, "LD_PRELOAD": str(runtime)}, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout is not None
        rows = [line.decode().split(": ") for line in process.stdout if b": " in line]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{name} failed under {runtime}")
    yield from ((label, float(number)) for label, number in rows)
    if not rows:
        yield f"{name}, ms", (time.perf_counter() - start) * 1e3
    yield f"{name}, peak resident MiB", usage.ru_maxrss / 1024


def compare(name: str, command: Sequence[str | Path], rounds: int) -> None:
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for turn in range(rounds):
        for side in sorted(SIDES, reverse=turn % 2 == 1):
            for label, value in figures(name, command, SIDES[side]):
                samples[label][side].append(value)
    for label, sides in samples.items():
        cells = (
            f"{side} {statistics.median(v):8.2f} ({min(v):.2f} to {max(v):.2f})" for side, v in sides.items()
        )
        print(f"{label:56}", *cells, flush=True)


if __name__ == "__main__":
    compare("start-up to the first kernel", [BUILD / "compat_tests/programs/managed.shared"], rounds=9)
    compare("registration", [sys.executable, "-c", REGISTRATION], rounds=3)
    compare("PyTorch", [sys.executable, "-c", PYTORCH], rounds=3)
