"""Finds the cases of a build and runs one under a chosen runtime and driver."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

LOADED_MARK = "# loaded "
SWEEP_MARK = "# sweep"
CHECKS_MARK = "# checks "
_TIMED_OUT = "no answer in"
LONG_CHAPTER = "long"  # Too slow to run unasked, and too large to keep references for.


class Need(Enum):
    """What a case needs beyond one device; see harness/case.hpp."""

    NOTHING = ""
    GPU = "gpu"
    TWO_DEVICES = "two-devices"
    NO_DRIVER = "no-driver"


@dataclass(frozen=True)
class Case:
    suite: str
    name: str
    need: Need
    binary: Path

    @property
    def chapter(self) -> str:
        return self.name.split("/")[0]

    @property
    def has_runtime(self) -> bool:
        """The other suites use the driver alone."""
        return self.suite in ("runtime", "program")

    def __str__(self) -> str:
        return f"{self.suite}/{self.name}"


@dataclass(frozen=True)
class Run:
    """What one process printed. `trouble` says how it ended, if not with status 0."""

    transcript: list[str]
    errors: str
    trouble: str = ""
    loaded: list[Path] = field(default_factory=list)
    is_sweep: bool = False  # It used a table of calls; see cases/runtime/sweeps/calls.hpp.
    checks: int = 0  # How many of doctest's it made.

    @property
    def timed_out(self) -> bool:
        return self.trouble.startswith(_TIMED_OUT)


def execute(command: Sequence[str | Path], environment: Mapping[str, str], seconds: float) -> Run:
    """Runs a command to its end. Past the time limit, it is killed with all its children."""
    with subprocess.Popen(
        command,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="backslashreplace",
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
            trouble = _describe(process.returncode)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output, errors = process.communicate()
            trouble = f"{_TIMED_OUT} {seconds:g} s"
    lines = output.splitlines()
    return Run(
        transcript=[line for line in lines if not line.startswith((LOADED_MARK, SWEEP_MARK, CHECKS_MARK))],
        errors=errors,
        trouble=trouble,
        loaded=[Path(line.removeprefix(LOADED_MARK)) for line in lines if line.startswith(LOADED_MARK)],
        is_sweep=SWEEP_MARK in lines,
        checks=sum(int(line.removeprefix(CHECKS_MARK)) for line in lines if line.startswith(CHECKS_MARK)),
    )


def _describe(status: int) -> str:
    if status < 0:
        return f"killed by {signal.Signals(-status).name}"
    return f"exit status {status}" if status else ""


def _prefixes(patterns: Sequence[str]) -> tuple[str, ...]:
    return tuple(pattern.strip().casefold() for pattern in patterns) or ("",)


def select(cases: Sequence[Case], patterns: Sequence[str]) -> list[Case]:
    """The cases whose `suite/chapter/name` starts with a pattern, or all. Long ones must be named."""

    def wanted(case: Case, prefix: str) -> bool:
        return str(case).casefold().startswith(prefix) and (
            case.chapter != LONG_CHAPTER or f"/{LONG_CHAPTER}" in prefix
        )

    return [case for case in cases if any(wanted(case, prefix) for prefix in _prefixes(patterns))]


def discover(build: Path, patterns: Sequence[str], environment: Mapping[str, str]) -> list[Case]:
    """Asks each suite's binary for its cases, and selects among them."""
    cases = []
    for binary in sorted((build / "compat_tests").glob("*_cases")):
        suite = binary.name.removesuffix("_cases")
        if not any(suite.startswith(prefix.split("/")[0]) for prefix in _prefixes(patterns)):
            continue
        listing = execute([binary, "--list"], environment, seconds=60)
        if listing.trouble:
            raise SystemExit(f"cannot list the cases of {binary}: {listing.trouble}\n{listing.errors}")
        for line in listing.transcript:
            name, need = line.split("\t")
            cases.append(Case(suite, name, Need(need), binary))
    return select(cases, patterns)
