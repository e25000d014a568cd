"""What a run proved of each function, counted from the calls that its cases really made."""

import re
from collections import Counter
from collections.abc import Mapping, Set
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from .cases import Case
from .stack import Build

# These chapters look only at return codes.
_SWEEPS = ("bad-arguments", "any-state", "after-a-fault")

# What stands between a function and a successful call.
_OBSTACLES = {
    r"Peer(Access)$|P2P": "needs a second GPU; runs on two CPU devices, by the manual",
    r"Graph(Exec)?GetId|NodeGet(Containing|LocalId|ToolsId)|ResourceSplit$": "needs a driver of CUDA 13.1",
    r"GraphNodeGetParams|ParamCount|HostFunc_v2|WithAttributes": "needs a driver of CUDA 13.2",
    r"VDPAU": "needs a VDPAU device",
    r"NvSci": "needs NvSci",
    r"Semaphore": "needs a semaphore from another API",
    r"FromEGLSync": "needs a Tegra driver",
    r"ExportTable": "needs a table's id, and those are private",
    r"UnifiedFunction": "needs code linked with a unified index file, which no tool in the toolkit writes",
}


class Call(NamedTuple):
    function: str
    succeeded: bool


class Proof(Enum):
    EFFECT = "proved"
    SUCCESS = "succeeds, effect unchecked"
    ERRORS = "error paths only"
    NONE = "not proved"


def spy_environment(build: Build, notes: Path) -> dict[str, str]:
    """Makes a case note its calls in a file; see harness/spy.cpp."""
    return {"LD_PRELOAD": str(build.folder / "compat_tests/libcompat_spy.so"), "COMPAT_CALLS": str(notes)}


def parse_calls(notes: str) -> set[Call]:
    return {Call(name, flag == "1") for name, flag in map(str.split, notes.splitlines())}


def _proof(function: str, calls: Mapping[Case, Set[Call]]) -> Proof:
    successes = [case for case, made in calls.items() if Call(function, True) in made]
    if any(case.chapter not in _SWEEPS for case in successes):
        return Proof.EFFECT
    if successes:
        return Proof.SUCCESS
    return Proof.ERRORS if any(Call(function, False) in made for made in calls.values()) else Proof.NONE


def report(build: Build, calls: Mapping[Case, Set[Call]], matched: Set[Case], source: str) -> str:
    """A Markdown page. Only the cases that matched count as proof."""
    names = re.findall(r"X\((\w+)\)", (build.folder / "compat_tests/functions.inc").read_text())
    evidence = {case: made for case, made in calls.items() if case in matched}
    proofs = {name: _proof(name, evidence) for name in sorted(names)}
    twins = {name: proofs.pop(name) for name in names if name.endswith(("_ptsz", "_ptds"))}
    counts = Counter(proofs.values())

    def row(name: str) -> str:
        cases = sum(any(call.function == name for call in made) for made in evidence.values())
        obstacle = "".join(why for pattern, why in _OBSTACLES.items() if re.search(pattern, name))
        return f"| `{name}` | {proofs[name].value} | {cases} | {obstacle} |"

    weakest_first = sorted(proofs, key=lambda name: -list(Proof).index(proofs[name]))
    return f"""# Coverage

Written by `scripts/conform --coverage`, from the calls that the conformance cases made.
Compared with {source}: {len(evidence)} of {len(calls)} cases matched, and only those count.

| Verdict | Functions | Meaning |
|---|---|---|
| {Proof.EFFECT.value} | {counts[Proof.EFFECT]} | It succeeded in a case that goes on to look at results. |
| {Proof.SUCCESS.value} | {counts[Proof.SUCCESS]} | It succeeded only where just the code is seen. |
| {Proof.ERRORS.value} | {counts[Proof.ERRORS]} | Every call failed, as NVIDIA's does. |
| {Proof.NONE.value} | {counts[Proof.NONE]} | No matching case called it. |

Of the {len(twins)} per-thread twins, {sum(proof is not Proof.NONE for proof in twins.values())} were called.
[Compatibility](compatibility.md) covers the compiler's own entry points.

| Function | Verdict | Cases | Obstacle |
|---|---|---|---|
""" + "".join(f"{row(name)}\n" for name in weakest_first)
