"""Uses each diagnostic on PyTorch, JAX and CuPy. With a scenario's name, it is that program instead."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def train() -> None:
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(512, 512), torch.nn.ReLU(), torch.nn.Linear(512, 10)).cuda()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(5):
        optimiser.zero_grad()
        loss = model(torch.ones(4096, 512).cuda()).square().mean()
        loss.backward()
        optimiser.step()
        loss.item()
    graph, values = torch.cuda.CUDAGraph(), torch.ones(8, device="cuda")
    with torch.cuda.graph(graph):
        values *= 2
    graph.replay()
    print("trained", values.sum().item())


def exhaust() -> None:
    import torch

    print("total", torch.cuda.mem_get_info()[1], torch.cuda.get_device_properties(0).total_memory)
    try:
        torch.empty(3 << 30, dtype=torch.uint8, device="cuda")
        print("allocated")
    except torch.OutOfMemoryError as error:
        print("OutOfMemoryError", str(error)[:120])


def misindex() -> None:
    import torch

    picked = torch.ones(4, device="cuda")[torch.tensor([9], device="cuda")]
    print((picked * 2).sum().item())


def exhaust_segments() -> None:
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"
    import torch

    held: list[torch.Tensor] = []
    try:
        while len(held) < 16:
            held.append(torch.empty(256 << 20, dtype=torch.uint8, device="cuda"))
    except torch.OutOfMemoryError:
        print("OutOfMemoryError after", len(held))


def exhaust_jax() -> None:
    import jax.numpy

    print("fits", int(jax.numpy.ones(1 << 20).sum()))
    jax.numpy.ones(3 << 28, dtype="float32").block_until_ready()


def exhaust_cupy() -> None:
    import cupy

    print("fits", cupy.ones(1 << 20).sum())
    cupy.empty(3 << 30, dtype="uint8")


def compiled_step() -> None:
    import torch

    weights = torch.ones(1024, 1024, device="cuda")
    with torch.cuda.nvtx.range("the step"):
        print(torch.compile(lambda it: (it @ it).sin() + 1)(weights).sum().item())


SCENARIOS: dict[str, Callable[[], None]] = {
    scenario.__name__: scenario
    for scenario in (train, exhaust, misindex, exhaust_segments, exhaust_jax, exhaust_cupy, compiled_step)
}

# The flags, the scenario, and what the run must print.
TRIALS = [
    (
        "--trace --stats --leaks --blame --timeline {timeline}",
        "train",
        [
            r"trained 16\.0",
            r"cudaLaunchKernel\(\w+=void at::native::",
            r"GB/s +host to device",
            r"never released: .* device allocations",
        ],
    ),
    (
        "--memory-limit 2GiB --explain",
        "exhaust",
        ["total 2147483648 2147483648", "OutOfMemoryError", "memory limit of 2 GiB"],
    ),
    (
        "--fast --trace-filter memcpy --leaks-exit-code 7 --report /dev/stderr",
        "train",
        [r"trained 16\.0", r"\] cudaMemcpyAsync\(", "never released"],
    ),
    ("--fail cudaMalloc:1+", "exhaust", ["OutOfMemoryError", "failing call 1 of cudaMalloc"]),
    ("--memory-limit 2GiB", "exhaust_segments", ["OutOfMemoryError after [678]"]),
    ("--memory-limit 2GiB", "exhaust_jax", ["fits 1048576", "RESOURCE_EXHAUSTED"]),
    ("--memory-limit 2GiB", "exhaust_cupy", ["fits 1048576", "OutOfMemoryError"]),
    (
        "--stats --leaks --timeline {timeline}",
        "compiled_step",
        [r"cuLaunchKernel\w* \[libcublas", "not counted, since libcublas", r"diagnosed_frameworks\.py:\d+"],
    ),
    ("--blame", "misindex", [r"index_elementwise_kernel.* faulted with cudaErrorAssert"]),
    (
        "--explain",
        "misindex",
        [r"met an earlier device fault", r"since the last good[^$]*index_elementwise_kernel"],
    ),
]


def check(command: str) -> int:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:

        def misses(trial: tuple[str, str, list[str]]) -> list[str]:
            flags, scenario, patterns = trial
            words = [
                command,
                "run",
                *flags.format(timeline=Path(folder, f"{scenario}.json")).split(),
                "--",
                sys.executable,
                __file__,
                scenario,
            ]
            run = subprocess.run(words, capture_output=True, text=True, timeout=200)
            output = run.stdout + run.stderr
            missing = [f"{flags}: no {pattern!r}" for pattern in patterns if not re.search(pattern, output)]
            return [*missing, output[-4000:]] if missing else []

        faults = [fault for found in pool.map(misses, TRIALS) for fault in found]
        events = [
            event for path in Path(folder).iterdir() for event in json.loads(path.read_text())["traceEvents"]
        ]
    spans = [event for event in events if event.get("cat") == "device"]
    for among, pattern in (
        (spans, "at::native"),
        (spans, "gemm|nvjet"),
        (spans, "triton_"),
        (events, "the step"),
    ):
        if not any(re.search(pattern, event["name"]) for event in among):
            faults.append(f"the timeline has no {pattern}")
    print(*faults, f"{len(TRIALS)} runs; {len(spans)} spans of device work", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(SCENARIOS[sys.argv[1]]() if sys.argv[1] in SCENARIOS else check(sys.argv[1]))
