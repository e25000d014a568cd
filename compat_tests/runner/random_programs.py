"""Runs random programs under two runtimes, compares them call by call, and shrinks each difference.

The programs themselves are in cases/runtime/random.
"""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import departures
from .cases import Case, Need, Run
from .stack import Build, Stack
from .verdicts import Outcome, Verdict, judge_all

CASE_NAME = "long/a random program"
STEPS = 1600
MOST_RERUNS = 5  # Of the model, with steps left out.

Steps = Sequence[int]


@dataclass(frozen=True)
class Difference:
    """The first line in which two transcripts differ."""

    expected: str
    seen: str

    @property
    def step(self) -> int:
        return min(_step_of(line) for line in (self.expected, self.seen) if line)

    @property
    def function(self) -> str:
        return (self.expected or self.seen).split()[1].partition("(")[0]


def _step_of(line: str) -> int:
    return int(line.split()[0])


def first_difference(expected: Sequence[str], seen: Sequence[str]) -> Difference | None:
    pairs = itertools.zip_longest(expected, seen, fillvalue="")
    return next((Difference(*pair) for pair in pairs if pair[0] != pair[1]), None)


def shrink(steps: Steps, still_differs: Callable[[Steps], bool], deadline: float) -> Steps:
    """Leaves out ever shorter runs of steps, until none can go or time is up. The last step always stays."""
    length = len(steps) - 1
    while length > 0:
        end = len(steps) - 1
        while end > 0 and time.monotonic() < deadline:
            start = max(end - length, 0)
            if still_differs(fewer := [*steps[:start], *steps[end:]]):
                steps = fewer
            end = start
        length //= 2
    return steps


@dataclass
class Comparison:
    """Holds `tested` to the answers of `model`. Only a function's first difference is shrunk."""

    build: Build
    model: Callable[[Case, dict[str, str]], Run]
    tested: Callable[[Case, dict[str, str]], Run]
    steps: int = STEPS
    shrinking_seconds: float = 60
    logs: Path | None = None
    functions: set[str] = field(default_factory=set)  # That were called.
    _shrunk: set[str] = field(default_factory=set)

    def judge_all(self, seeds: Sequence[int], jobs: int) -> list[Verdict]:
        return judge_all(seeds, self._judge, jobs)

    def _run(self, side: Callable[[Case, dict[str, str]], Run], seed: int, steps: Steps) -> Run:
        case = Case("runtime", CASE_NAME, Need.NOTHING, self.build.folder / "compat_tests/runtime_cases")
        return side(case, {"RANDOM_PROGRAM": " ".join(map(str, [seed, *steps]))})

    def _unanswerable(self, name: str, expected: Run) -> set[int]:
        """The steps in which the model has no answer to hold ours to."""
        lines = departures.in_random_program(self.build.release, expected.transcript)
        if lines:
            print(f"{name}: left out {len(lines)} steps that meet a known difference", flush=True)
        if expected.trouble and expected.transcript:
            lines.append(expected.transcript[-1])
            print(f"{name}: left out, as the model did not survive it: {lines[-1]}", flush=True)
        return set(map(_step_of, lines))

    def _judge(self, seed: int) -> Verdict:
        name = f"random/seed {seed}"
        steps = list(range(self.steps))
        expected = self._run(self.model, seed, steps)
        for _ in range(MOST_RERUNS):
            if not (left_out := self._unanswerable(name, expected)):
                break
            steps = [step for step in steps if step not in left_out]
            expected = self._run(self.model, seed, steps)
        if expected.trouble:
            lines = [f"the model ended badly: {expected.trouble}", *expected.transcript[-1:]]
            return Verdict(name, Outcome.FAILED, "\n".join(lines))
        if not expected.transcript:
            return Verdict(name, Outcome.FAILED, "the program made no call")

        seen = self._run(self.tested, seed, steps)
        if self.logs is not None:
            self.logs.mkdir(parents=True, exist_ok=True)
            for side, run in (("expected", expected), ("seen", seen)):
                (self.logs / f"random-{seed}-{side}.txt").write_text("\n".join(run.transcript) + "\n")
        if difference := first_difference(expected.transcript, seen.transcript):
            return Verdict(name, Outcome.FAILED, self._explain(seed, steps, difference, seen.trouble))
        if seen.trouble:
            return Verdict(name, Outcome.FAILED, f"{seen.trouble}\n{seen.errors}")
        self.functions.update(Difference(line, line).function for line in seen.transcript)
        return Verdict(name, Outcome.MATCHED, observations=len(expected.transcript))

    def _explain(self, seed: int, steps: Steps, difference: Difference, trouble: str) -> str:
        found = {tuple(steps): (difference, list[str]())}

        def still_differs(fewer: Steps, expected: Run | None = None) -> bool:
            expected = expected or self._run(self.model, seed, fewer)
            again = first_difference(expected.transcript, self._run(self.tested, seed, fewer).transcript)
            if expected.trouble or again is None or again.function != difference.function:
                return False
            found[tuple(fewer)] = again, list(itertools.takewhile(again.expected.__ne__, expected.transcript))
            return again.step == difference.step

        heading = [trouble] if trouble else []
        if self.shrinking_seconds and difference.function not in self._shrunk:
            self._shrunk.add(difference.function)
            prefix = [step for step in steps if step <= difference.step]
            rerun = self._run(self.model, seed, prefix)
            if difference.expected not in ["", *rerun.transcript]:
                heading.append("in a second run, the model itself answered otherwise")
            elif still_differs(prefix, rerun):
                steps = shrink(prefix, still_differs, time.monotonic() + self.shrinking_seconds)
                heading.append(f"shrunk to RANDOM_PROGRAM='{seed} {' '.join(map(str, steps))}'")
            else:
                heading.append("in a second run, the two did not differ there")
        shortest, before = found[tuple(steps)]
        lines = [f"         {line}" for line in before[-20:]]
        return "\n".join([*heading, *lines, f"expected {shortest.expected}", f"seen     {shortest.seen}"])


def against_nvidia(build: Build, seconds: float = 120, takes_over: bool = False) -> Comparison:
    """Ours against NVIDIA's, on the GPU."""
    nvidia = Stack(build, build.nvidia_runtime)
    ours = Stack(build, None, linked="default") if takes_over else Stack(build, build.runtime)
    return Comparison(
        build,
        lambda case, more: nvidia.run(case, seconds, more),
        lambda case, more: ours.run(case, seconds, more),
    )
