"""Random programs must find a planted fault, and shrink it to the steps that matter."""

import contextlib
import io
import os
import re
import sys
import time
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from compat_tests.runner.cases import Run
from compat_tests.runner.random_programs import Comparison, shrink
from compat_tests.runner.stack import Build, Stack
from compat_tests.runner.verdicts import Outcome

BUILD = Build(Path(os.environ["BUILD_DIR"]))
STACK = Stack(BUILD, BUILD.runtime, BUILD.cpu_driver)


def with_fault(fault):
    planted = {
        "LD_PRELOAD": str(BUILD.folder / "compat_tests/tests/libplanted_faults.so"),
        "PLANTED_FAULT": fault,
    }
    return lambda case, more: STACK.run(case, 60, more | planted)


def verdict_of(comparison):
    with contextlib.redirect_stdout(io.StringIO()):
        [verdict] = comparison.judge_all([4], jobs=1)
    return verdict


def judge(model, tested):
    return verdict_of(Comparison(BUILD, with_fault(model), with_fault(tested), steps=300))


def scripted(*calls, fatal=()):
    """A runtime that answers each step with that call, and dies in the fatal ones."""

    def run(_, more):
        transcript = []
        for step in map(int, more["RANDOM_PROGRAM"].split()[1:]):
            transcript.append(f"{step} {calls[step]}")
            if step in fatal:
                return Run(transcript, "", "killed by SIGSEGV")
        return Run(transcript, "")

    return run


class Comparisons(unittest.TestCase):
    def test_a_runtime_matches_itself(self):
        verdict = judge("", "")
        self.assertEqual(verdict.outcome, Outcome.MATCHED)
        self.assertGreater(verdict.observations, 300)

    def test_a_difference_is_found_and_shrunk(self):
        verdict = judge("", "wrong code")
        self.assertEqual(verdict.outcome, Outcome.FAILED)
        self.assertRegex(verdict.detail, r"seen +\d+ cudaMalloc\(out, 0\) -> cudaErrorInvalidValue")
        self.assertEqual(len(re.search(r"RANDOM_PROGRAM='4 (.*)'", verdict.detail)[1].split()), 1)

    def test_shrinking_keeps_what_the_last_step_depends_on(self):
        steps = shrink(range(100), lambda fewer: {7, 40} <= set(fewer), time.monotonic() + 60)
        self.assertEqual(steps, [7, 40, 99])


class StepsWithNoAnswer(unittest.TestCase):
    FINE = "cudaFree(null) -> cudaSuccess"
    FAULT = "fault_and_wait() -> cudaErrorIllegalAddress"
    FOUND = "cudaGetSymbolAddress(out, table) -> cudaSuccess set"
    REFUSED = "cudaGetSymbolAddress(out, table) -> cudaErrorIllegalAddress untouched"

    def judge(self, model, tested, steps, release="13.0"):
        return verdict_of(Comparison(mock.Mock(release=release, folder=Path()), model, tested, steps))

    def test_a_step_that_kills_the_model_is_left_out(self):
        calls = [self.FINE] * 20
        verdict = self.judge(scripted(*calls, fatal={3, 7}), scripted(*calls), steps=20)
        self.assertEqual((verdict.outcome, verdict.observations), (Outcome.MATCHED, 18))

    def test_a_model_that_keeps_dying_proves_nothing(self):
        calls = [self.FINE] * 20
        verdict = self.judge(scripted(*calls, fatal=range(20)), scripted(*calls), steps=20)
        self.assertEqual(verdict.outcome, Outcome.FAILED)
        self.assertIn("the model ended badly", verdict.detail)

    def test_a_program_with_no_step_left_proves_nothing(self):
        verdict = self.judge(scripted(self.FINE, fatal={0}), scripted(self.FINE), steps=1)
        self.assertEqual(verdict.outcome, Outcome.FAILED)

    def test_the_known_difference_is_left_out_only_in_12_and_after_a_fault(self):
        for release, first, outcome in (
            ("12.9", self.FAULT, Outcome.MATCHED),
            ("12.9", "cudaFree(null) -> cudaErrorIllegalAddress", Outcome.MATCHED),
            ("12.9", self.FINE, Outcome.FAILED),
            ("13.0", self.FAULT, Outcome.FAILED),
        ):
            verdict = self.judge(scripted(first, self.FOUND), scripted(first, self.REFUSED), 2, release)
            self.assertEqual(verdict.outcome, outcome, (release, first))

    def test_a_model_that_changes_its_answer_is_named(self):
        answers = iter([self.REFUSED, self.FOUND])
        verdict = self.judge(lambda *it: scripted(next(answers))(*it), scripted(self.FOUND), steps=1)
        self.assertEqual(verdict.outcome, Outcome.FAILED)
        self.assertIn("the model itself answered otherwise", verdict.detail)
