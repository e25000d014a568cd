"""Runs whole programs preloaded, relinked and taken over, and proves by the trace that we served them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from .cases import Case, Need, Run, execute
from .stack import Build

SUITE = "program"


def discover(build: Path) -> list[Case]:
    folder = build / "compat_tests/programs"
    listing = folder / "list.txt"
    rows = [line.split("\t") for line in listing.read_text().splitlines()] if listing.exists() else []
    return [Case(SUITE, f"nvcc/{name}", Need(need), folder / f"{name}.shared") for name, need in rows]


def _trace(command: Sequence[str | Path], environment: Mapping[str, str], seconds: float) -> tuple[Run, str]:
    with NamedTemporaryFile("r", prefix="trace-") as file:
        return execute(command, {**environment, "OPENCUDART_TRACE": file.name}, seconds), file.read()


def run_without_ours(command: Sequence[str | Path], environment: Mapping[str, str], seconds: float) -> Run:
    """Runs a command for NVIDIA's answers. If opencudart gave them, it would be compared with itself."""
    run, trace = _trace(command, environment, seconds)
    return replace(run, trouble="opencudart answered instead of NVIDIA's runtime") if trace else run


def run_traced(
    command: Sequence[str | Path], environment: Mapping[str, str], seconds: float
) -> tuple[Run, str]:
    """Runs a command that should reach opencudart. Being mapped proves nothing: only a trace does."""
    run, trace = _trace(command, environment, seconds)
    if not re.search(r"\] (__)?cuda[A-Z]", trace) and not run.trouble:
        run = replace(run, trouble="the trace has no call to the runtime, so opencudart served none")
    return run, trace


def run_every_way(case: Case, build: Build, environment: Mapping[str, str], seconds: float) -> Run:
    """The program's output when preloaded, which it must repeat when relinked and when taken over."""
    preloaded, _ = run_traced(
        [case.binary], {**environment, "LD_PRELOAD": str(build.runtime.resolve())}, seconds
    )
    others: dict[str, list[str | Path]] = {
        "relinked": [case.binary.with_suffix(".static")],
        "taken over": [build.command, "run", "--", case.binary.with_suffix(".default")],
    }
    for way, command in others.items():
        other, _ = run_traced(command, environment, seconds)
        if not preloaded.trouble and (other.trouble or other.transcript != preloaded.transcript):
            return replace(
                other, trouble=f"{way}: {other.trouble or 'the output differs from the preloaded run'}"
            )
    return preloaded
