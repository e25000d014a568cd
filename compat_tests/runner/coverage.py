"""What a run proved of each function.

A function is proved by experiment: its good calls are skipped, and some case must notice. So no list says
which cases look at results, and none can be out of date.
"""

import re
from collections import Counter
from collections.abc import Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from typing import NamedTuple

from .cases import Case
from .spy import Ending, Spy, WatchedRun

# What stands between a function and its proof.
_OBSTACLES = {
    r"Peer(Access)$|P2P": "needs a second GPU; runs on two CPU devices, by the manual",
    r"Graph(Exec)?GetId|NodeGet(Containing|LocalId|ToolsId)|ResourceSplit$": "needs a driver of CUDA 13.1",
    r"GraphNodeGetParams|ParamCount|HostFunc_v2|WithAttributes": "needs a driver of CUDA 13.2",
    r"Recapture": "needs a driver of CUDA 13.3",
    r"MemGetLocationInfo": "needs a driver of CUDA 13.4",
    r"Subgrid": "is declared in no header",
    r"VDPAU": "needs a VDPAU device",
    r"NvSci": "needs NvSci",
    r"FromEGLSync": "needs a Tegra driver",
    r"DestroyExternalSemaphore": "gives back nothing that a program can count",
    r"ExportTable": "needs a table's id, and those are private",
    r"UnifiedFunction": "needs code linked with a unified index file, which no tool in the toolkit writes",
}


class Proof(Enum):
    EFFECT = "proved"
    SUCCESS = "succeeds, effect unchecked"
    ERRORS = "error paths only"
    NONE = "not proved"


_MEANINGS = {
    Proof.EFFECT: "A case fails when its good calls return success and do nothing.",
    Proof.SUCCESS: "It succeeded, but only in sweeps or in cases that pass without it.",
    Proof.ERRORS: "Every call failed, as NVIDIA's does.",
    Proof.NONE: "No matching case called it.",
}


class Finding(NamedTuple):
    proof: Proof
    cases: int  # That call the function.
    witness: Case | None = None  # One that misses its effect.


def _count_calls(function: str, evidence: Mapping[Case, WatchedRun]) -> Finding:
    """What the return codes alone show."""
    calls = [[call for call in it.calls if call.function == function] for it in evidence.values()]
    outcomes = {call.ending is not Ending.FAILS for made in calls for call in made}
    proof = Proof.SUCCESS if True in outcomes else Proof.ERRORS if outcomes else Proof.NONE
    return Finding(proof, sum(map(bool, calls)))


def _candidates(function: str, evidence: Mapping[Case, WatchedRun]) -> list[Case]:
    """The cases that might miss a function, with those that show it by name first, and then the shortest.

    A sweep is none of them. Its good calls are made for their codes, and may have nothing to work on.
    """

    def rank(case: Case) -> tuple[bool, int, str]:
        transcript = evidence[case].run.transcript
        return not any(line.startswith(f"{function}(") for line in transcript), len(transcript), case.name

    callers = (case for case, it in evidence.items() if not it.run.is_sweep and it.skippable_places(function))
    return sorted(callers, key=rank)


def _examine(function: str, spy: Spy, evidence: Mapping[Case, WatchedRun]) -> Finding:
    finding = _count_calls(function, evidence)
    witness = next((case for case in _candidates(function, evidence) if spy.is_missed(function, case)), None)
    return finding._replace(proof=Proof.EFFECT, witness=witness) if witness else finding


def _row(function: str, finding: Finding) -> str:
    obstacle = "".join(why for pattern, why in _OBSTACLES.items() if re.search(pattern, function))
    note = finding.witness.name if finding.witness else obstacle
    return f"| `{function}` | {finding.proof.value} | {finding.cases} | {note} |\n"


def report(spy: Spy, matched: Set[Case], source: str, jobs: int) -> str:
    """A Markdown page. Only the cases that matched count as proof."""
    exports = re.findall(r"X\((\w+)\)", (spy.build.folder / "compat_tests/functions.inc").read_text())
    evidence = {case: it for case, it in spy.watched.items() if case in matched}
    per_thread = {
        name: _count_calls(name, evidence).proof for name in exports if name.endswith(("_ptsz", "_ptds"))
    }
    names = sorted(set(exports) - set(per_thread))
    with ThreadPoolExecutor(jobs) as pool:
        findings = dict(zip(names, pool.map(lambda name: _examine(name, spy, evidence), names), strict=True))
    counts = Counter(finding.proof for finding in findings.values())
    summary = "".join(f"| {proof.value} | {counts[proof]} | {_MEANINGS[proof]} |\n" for proof in Proof)
    called = sum(proof is not Proof.NONE for proof in per_thread.values())
    succeeded = sum(proof is Proof.SUCCESS for proof in per_thread.values())
    weakest_first = sorted(names, key=lambda name: -list(Proof).index(findings[name].proof))
    return f"""# Coverage

Written by `scripts/conform --coverage`, from the calls that the conformance cases made.
Compared with {source}: {len(evidence)} of {len(spy.watched)} cases matched, and only those count.

| Verdict | Functions | Meaning |
|---|---|---|
{summary}
Of the {len(per_thread)} per-thread forms (`_ptsz` and `_ptds`), \
{called} were called and {succeeded} succeeded.
[Compatibility](compatibility.md) covers the compiler's own entry points.

| Function | Verdict | Cases | The case that proves it, or the obstacle |
|---|---|---|---|
""" + "".join(_row(name, findings[name]) for name in weakest_first)
