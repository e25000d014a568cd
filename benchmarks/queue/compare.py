"""Runs unmodified programs by themselves and under the command's speed-ups, taking turns."""

import argparse
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]


def compare(program: Command, sides: Mapping[str, Command], rounds: int) -> None:
    """The program prints `name: figure: checksum`. The first side is the baseline."""
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    checksums: dict[str, set[str]] = defaultdict(set)
    for turn in range(rounds):
        for side in list(sides)[:: -1 if turn % 2 else 1]:
            for line in subprocess.check_output([*sides[side], *program], text=True).splitlines():
                name, figure, checksum = line.split(": ")
                figures[name][side].append(float(figure))
                checksums[name].add(checksum)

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
    if differing := [name for name, seen in checksums.items() if len(seen) > 1]:
        raise SystemExit(f"The results differ: {', '.join(differing)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", choices=("loops", "pytorch"), type=str.lower)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    run: Command = [options.build / "bin/opencudart", "run"]
    sides: dict[str, Command] = {"NVIDIA's": [], "run": [*run, "--"], "--fast": [*run, "--fast", "--"]}
    if options.only != "pytorch":
        sleeping: dict[str, Command] = {"--sleep-on-wait": [*run, "--sleep-on-wait", "--"]}
        compare([options.build / "benchmarks/queue/launch_loops"], sides | sleeping, options.rounds)
    if options.only != "loops":
        compare([sys.executable, Path(__file__).with_name("pytorch_jobs.py")], sides, options.rounds)


if __name__ == "__main__":
    main()
