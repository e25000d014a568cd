"""Judges transcripts, and reports the verdicts as text or as JUnit XML."""

import difflib
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TypeVar
from xml.etree import ElementTree

from .cases import Run

Item = TypeVar("Item")
_FATAL = ("crashes", "hangs")  # As harness/children.hpp records them.
_NO_ANSWER = (*_FATAL, "fails")


class Outcome(Enum):
    MATCHED = "matched"
    MANUAL = "follow the manual"
    PASSED = "passed"
    MEASURED = "measured"
    RECORDED = "recorded"
    SKIPPED = "skipped"
    UNVERIFIED = "unverified"
    FAILED = "failed"


@dataclass(frozen=True)
class Verdict:
    name: str
    outcome: Outcome
    detail: str = ""
    observations: int = 0


def compare(name: str, expected: Sequence[str] | None, seen: Run) -> Verdict:
    """Holds a run to the expected transcript. With none to hold it to, it never counts as matched."""
    problems = [] if expected is None else list(_differences(expected, seen.transcript))
    if seen.trouble:
        problems += [seen.trouble, *seen.transcript[-1:], *seen.errors.splitlines()[-20:]]
    if problems:
        return Verdict(name, Outcome.FAILED, "\n".join(problems))
    if expected is None:
        return Verdict(name, Outcome.UNVERIFIED, "no reference is recorded")
    if not expected:
        return Verdict(name, Outcome.FAILED, "the case observes nothing")
    return Verdict(name, Outcome.MATCHED, observations=len(expected))


def _agree(expected: str, seen: str) -> bool:
    """Where NVIDIA's runtime crashes or hangs, any answer will do, if the process lives to give one."""
    label, _, answer = expected.rpartition(" -> ")
    if answer in _FATAL:
        return seen.startswith(f"{label} -> ") and seen.rpartition(" -> ")[2] not in _NO_ANSWER
    return expected == seen


def _differences(expected: Sequence[str], seen: Sequence[str]) -> Iterable[str]:
    if len(expected) == len(seen):
        spans = [(i, i + 1, i, i + 1) for i, line in enumerate(expected) if not _agree(line, seen[i])]
    else:
        edits = difflib.SequenceMatcher(None, expected, seen, autojunk=False).get_opcodes()
        spans = [edit[1:] for edit in edits if edit[0] != "equal"]
    for expected_from, expected_to, seen_from, seen_to in spans:
        yield from (f"expected {i + 1:4}: {expected[i]}" for i in range(expected_from, expected_to))
        yield from (f"seen     {i + 1:4}: {seen[i]}" for i in range(seen_from, seen_to))


def judge_all(items: Sequence[Item], judge: Callable[[Item], Verdict], jobs: int) -> list[Verdict]:
    """Judges in parallel, printing each problem as it appears and, on a terminal, a running count."""
    with ThreadPoolExecutor(jobs) as pool:
        futures = [pool.submit(judge, item) for item in items]
        for done, future in enumerate(as_completed(futures), start=1):
            verdict = future.result()
            if verdict.outcome not in (Outcome.MATCHED, Outcome.MANUAL, Outcome.PASSED, Outcome.RECORDED):
                detail = "".join(f"\n    {line}" for line in verdict.detail.splitlines())
                print(f"{verdict.outcome.name} {verdict.name}{detail}", flush=True)
            if sys.stderr.isatty():
                print(f"[{done}/{len(futures)}]", end="\r", file=sys.stderr, flush=True)
    return [future.result() for future in futures]


def summary(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.outcome for verdict in verdicts)
    parts = [f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome]]
    return f"{', '.join(parts)} ({sum(verdict.observations for verdict in verdicts)} observations)"


def passed(verdicts: Sequence[Verdict]) -> bool:
    """A run in which everything was skipped has checked nothing, and does not pass."""
    outcomes = {verdict.outcome for verdict in verdicts} - {Outcome.SKIPPED}
    return bool(outcomes) and outcomes.isdisjoint({Outcome.FAILED, Outcome.UNVERIFIED})


def write_junit(path: Path, verdicts: Sequence[Verdict]) -> None:
    tags = {Outcome.FAILED: "failure", Outcome.UNVERIFIED: "failure", Outcome.SKIPPED: "skipped"}
    counts = Counter(tags.get(verdict.outcome) for verdict in verdicts)
    suite = ElementTree.Element(
        "testsuite",
        name="conformance",
        tests=str(len(verdicts)),
        failures=str(counts["failure"]),
        skipped=str(counts["skipped"]),
    )
    for verdict in verdicts:
        *group, name = verdict.name.split("/", maxsplit=2)
        case = ElementTree.SubElement(suite, "testcase", classname=".".join(group), name=name)
        if verdict.outcome in tags:
            problem = ElementTree.SubElement(case, tags[verdict.outcome], message=verdict.outcome.value)
            problem.text = re.sub(r"[\x00-\x08\x0b-\x1f]", "?", verdict.detail)  # XML cannot hold these.
    ElementTree.ElementTree(suite).write(path, encoding="utf-8", xml_declaration=True)
