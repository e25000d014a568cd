"""Runs unmodified programs by themselves and under the command's speed-ups, taking turns."""

import argparse
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import takewhile
from pathlib import Path

Command = Sequence[str | Path]


def read_pass(process: subprocess.Popen[str]) -> list[list[str]]:
    assert process.stdout is not None
    if not (lines := list(takewhile(str.strip, process.stdout))):
        raise SystemExit(f"{process.args!r} ended with status {process.wait()}")
    return [line.split(": ") for line in lines]


def compare(program: Command, sides: Mapping[str, Command], copies: int, rounds: int) -> None:
    """The first side is the baseline.

    In each pass the program prints lines of `name: figure: checksum`, and then an empty one. It makes a first
    pass to warm up, and another for each line that it reads. Processes differ in speed, so each side has
    several.
    """
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    checksums: dict[tuple[str, int], set[str]] = defaultdict(set)
    with ExitStack() as stack:
        start = partial(subprocess.Popen, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        processes = [
            (side, stack.enter_context(start([*sides[side], *program]))) for side in [*sides] * copies
        ]
        for _, process in processes:
            read_pass(process)
        for turn in range(rounds):
            for side, process in processes[:: -1 if turn % 2 else 1]:
                print(file=process.stdin, flush=True)
                for name, figure, checksum in read_pass(process):
                    figures[name][side].append(float(figure))
                    checksums[name, turn].add(checksum)

    print(f"{'':52}", *(f"{side:>22}" for side in sides))
    groups: dict[str, list[list[float]]] = defaultdict(list)
    for name, by_side in figures.items():
        medians = [statistics.median(by_side[side]) for side in sides]
        gains = [medians[0] / median for median in medians]
        print(f"{name:52}", *(f"{it:12.2f} ({gain:5.2f} x)" for it, gain in zip(medians, gains, strict=True)))
        if "/" in name:
            groups[name.partition("/")[0]].append(gains)
    for group, rows in groups.items():
        means = map(statistics.geometric_mean, zip(*rows, strict=True))
        print(f"{group + ', geometric mean':52}", *(f"{mean:19.2f} x " for mean in means))
    if differing := sorted({name for (name, _), seen in checksums.items() if len(seen) > 1}):
        raise SystemExit(f"The results differ: {', '.join(differing)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", choices=("loops", "pytorch"), type=str.lower)
    parser.add_argument("--processes", type=int, default=3, help="for each side")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    run: Command = [options.build / "bin/opencudart", "run"]
    sides: dict[str, Command] = {"NVIDIA's": [], "run": [*run, "--"], "--fast": [*run, "--fast", "--"]}
    if options.only != "pytorch":
        sleeping: dict[str, Command] = {"--sleep-on-wait": [*run, "--sleep-on-wait", "--"]}
        compare(
            [options.build / "benchmarks/queue/launch_loops"],
            sides | sleeping,
            options.processes,
            options.rounds,
        )
    if options.only != "loops":
        compare(
            [sys.executable, Path(__file__).with_name("pytorch_jobs.py")],
            sides,
            options.processes,
            options.rounds,
        )


if __name__ == "__main__":
    main()
