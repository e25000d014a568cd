"""Runs whole programs on opencudart, preloaded and relinked, and proves by the trace that it served them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from .cases import Case, Need, Run, execute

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
    if not trace and not run.trouble:
        run = replace(run, trouble="the trace is empty, so opencudart served no call")
    return run, trace


def run_both_ways(case: Case, runtime: Path, environment: Mapping[str, str], seconds: float) -> Run:
    """The program's output when preloaded, which it must repeat when relinked."""
    preloaded, _ = run_traced([case.binary], {**environment, "LD_PRELOAD": str(runtime.resolve())}, seconds)
    relinked, _ = run_traced([case.binary.with_suffix(".static")], environment, seconds)
    if preloaded.trouble or (relinked.transcript == preloaded.transcript and not relinked.trouble):
        return preloaded
    return replace(
        relinked, trouble=f"relinked: {relinked.trouble or 'the output differs from the preloaded run'}"
    )
