"""What `opencudart run` and takeover add to the start of a program. It needs nvcc, and no GPU."""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

# It registers a kernel, and ends without having opened the driver.
SOURCE = "__global__ void idle() {}\nint main(int count, char**) { if (count > 1) idle<<<1, 1>>>(); }\n"


def measure(title: str, command: Path, program: list[str | Path], rounds: int) -> None:
    """The ways take turns, so that a change in the machine's speed touches them alike."""
    ways: dict[str, list[str | Path]] = {
        "alone": program,
        "run --no-takeover": [command, "run", "--no-takeover", *program],
        "run": [command, "run", *program],
    }
    times: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(rounds):
        for way, words in ways.items():
            start = time.perf_counter()
            subprocess.run(words, check=True, capture_output=True)
            times[way].append(1000 * (time.perf_counter() - start))
    print(f"{title}:", ", ".join(f"{way} {statistics.median(ms):.1f} ms" for way, ms in times.items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench start-up", description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("python", nargs="?", help="an interpreter that has PyTorch for CUDA")
    options = parser.parse_args()
    command = options.build / "bin/opencudart"
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "idle.cu"), Path(folder, "idle")
        source.write_text(SOURCE)
        subprocess.run(["nvcc", source, "-Xlinker=--strip-all", "-o", program], check=True)
        measure("A small stripped program", command, [program], rounds=101)
        measure("The same, from a script", command, ["sh", "-c", f"{program}"], rounds=101)
    if options.python:
        measure("import torch", command, [options.python, "-c", "import torch"], rounds=21)


if __name__ == "__main__":
    main()
