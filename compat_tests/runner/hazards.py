"""Counts how often a process dies at the awkward moments of its life, under NVIDIA's runtime and under ours.

The scenarios are in runtime/tests/hazards: two are scripts, and life_cycle.cu has the rest.
"""

import math
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .cases import execute
from .stack import ROOT, Build
from .verdicts import Outcome, Verdict

_SOURCES = ROOT / "runtime/tests/hazards"
SCRIPTS: dict[str, list[str | Path]] = {
    "open_and_close": [sys.executable, _SOURCES / "open_and_close.py"],
    "bystander": [_SOURCES / "bystander.sh"],
}


@dataclass(frozen=True)
class Scenario:
    name: str
    runs: int = 2
    runs_of_nvidia: int = 2
    has_control: bool = False  # The same scenario on the bare driver.


SCENARIOS = (
    Scenario("exit_while_polling", 200, 40),
    Scenario("exit_while_working", 40, 20, has_control=True),
    Scenario("exit_while_copying", 20, 20, has_control=True),
    *map(Scenario, ("around_main", "forks", "plugin_rounds", "two_copies", "open_and_close")),
    Scenario("bystander", 20, 20),
)


def deaths(build: Build, scenario: str, runtime: Path, runs: int) -> list[str]:
    """How each run ended that did not end well."""
    folder = build.folder / "runtime/tests/hazards"

    def run(_: int) -> str:
        if scenario in SCRIPTS:
            done = execute([*SCRIPTS[scenario], runtime], {}, seconds=120)
        else:
            environment = {"SCENARIO": scenario, "LD_PRELOAD": str(runtime)}
            done = execute([folder / "hazard_life_cycle", folder], environment, seconds=120)
        return f"{done.trouble} {done.errors}".strip() if done.trouble else ""

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return [ending for ending in pool.map(run, range(runs)) if ending]


def _is_drivers_doing(ours: Sequence[str], bare: Sequence[str]) -> bool:
    """Whether signals alone killed ours, and no more often than chance allows beside the bare driver."""
    crashes = sum(ending.startswith("killed") for ending in bare)
    return all(ending.startswith("killed") for ending in ours) and len(ours) <= crashes + 3 * math.sqrt(
        2 * crashes
    )


def judge(build: Build, scenario: Scenario) -> Verdict:
    """Ours may die only as the bare driver does, and hardly more often."""
    ours = deaths(build, scenario.name, build.runtime, scenario.runs)
    theirs = deaths(build, scenario.name, build.nvidia_runtime, scenario.runs_of_nvidia)
    line = f"{scenario.name}: ours died in {len(ours)} of {scenario.runs} runs"
    line += f", NVIDIA's in {len(theirs)} of {scenario.runs_of_nvidia}"
    bare: list[str] = []
    if scenario.has_control:
        bare = deaths(build, f"{scenario.name}_bare", build.runtime, scenario.runs)
        line += f", the bare driver in {len(bare)} of {scenario.runs}"
    print(line, flush=True)
    if not _is_drivers_doing(ours, bare):
        return Verdict(scenario.name, Outcome.FAILED, "\n".join(sorted(set(ours))))
    return Verdict(scenario.name, Outcome.PASSED)
