"""Random programs must find a planted fault, and shrink it to the steps that matter."""

import contextlib
import io
import os
import re
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from compat_tests.runner.random_programs import Contest, shrink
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


def judge(model, tested):
    with contextlib.redirect_stdout(io.StringIO()):
        [verdict] = Contest(BUILD, with_fault(model), with_fault(tested), steps=300).judge_all([4], jobs=1)
    return verdict


class Contests(unittest.TestCase):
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
