"""The verdicts on runs that must not pass, though nothing in them differs from what was expected."""

import contextlib
import io
import os
import sys
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from compat_tests.runner import conform, hazards, programs, references
from compat_tests.runner.cases import Case, Need, Run
from compat_tests.runner.stack import Build, Stack
from compat_tests.runner.verdicts import Outcome, compare

BUILD = Build(Path(os.environ["BUILD_DIR"]))
CRASH = ["a call -> crashes"]


def outcome(suite, gpus, live=False, recorded=CRASH):
    examiner = conform.CaseRunner(BUILD, BUILD.runtime, gpus, live, seconds=1)
    with (
        mock.patch.object(references, "load", return_value=recorded),
        mock.patch.object(Stack, "run", return_value=Run(CRASH, "", "")),
    ):
        return examiner.judge(Case(suite, "chapter/rule", Need.NOTHING, Path())).outcome


class RepeatedCrash(unittest.TestCase):
    """A recorded crash may be repeated by NVIDIA's driver, and by nothing of ours."""

    def test_nvidias_driver_matches_its_recording(self):
        self.assertIs(outcome("driver", gpus=1), Outcome.MATCHED)
        self.assertIs(outcome("driver", gpus=1, live=True), Outcome.MATCHED)

    def test_nvidias_driver_is_still_held_to_the_recording(self):
        self.assertIs(outcome("driver", gpus=1, recorded=["a call -> 0"]), Outcome.FAILED)

    def test_the_cpu_driver_fails(self):
        self.assertIs(outcome("driver", gpus=0), Outcome.FAILED)

    def test_our_runtime_fails(self):
        self.assertIs(outcome("runtime", gpus=1), Outcome.FAILED)

    def test_an_exit_in_its_place_is_no_answer(self):
        self.assertIs(compare("", CRASH, Run(["a call -> fails"], "")).outcome, Outcome.FAILED)
        self.assertIs(compare("", CRASH, Run(["a call -> 1"], "")).outcome, Outcome.MATCHED)


class ByTheManual(unittest.TestCase):
    def judge(self, name):
        examiner = conform.CaseRunner(BUILD, BUILD.runtime, gpus=0, live=False, seconds=120)
        case = Case("runtime", name, Need.TWO_DEVICES, BUILD.folder / "compat_tests/runtime_cases")
        return examiner.judge(case)

    def test_a_case_with_checks_follows_it(self):
        verdict = self.judge("devices/a thread that has not chosen starts on the first valid device")
        self.assertIs(verdict.outcome, Outcome.MANUAL)

    def test_a_case_that_only_observes_fails(self):
        verdict = self.judge("event/time runs between two recorded, finished, timed events")
        self.assertEqual((verdict.outcome, verdict.detail), (Outcome.FAILED, "the case checks nothing"))


class Programs(unittest.TestCase):
    def test_nvidias_side_fails_if_ours_answers(self):
        examiner = conform.CaseRunner(
            BUILD, BUILD.runtime, gpus=1, live=True, seconds=120, only_recording=True
        )
        plain = next(case for case in programs.discover(BUILD.folder) if case.name == "nvcc/plain")
        with mock.patch.dict(
            os.environ, LD_PRELOAD=str(BUILD.runtime), LD_LIBRARY_PATH=str(BUILD.cpu_driver.parent)
        ):
            verdict = examiner.judge(plain)
        self.assertIs(verdict.outcome, Outcome.FAILED)
        self.assertIn("opencudart answered", verdict.detail)


class Hazards(unittest.TestCase):
    KILLED = "killed by SIGSEGV"

    def outcome(self, ours, bare):
        with (
            mock.patch.object(hazards, "deaths", side_effect=[ours, [], bare]),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            return hazards.judge(BUILD, hazards.Scenario("scenario", runs=40, has_control=True)).outcome

    def test_ours_may_crash_about_as_often_as_the_bare_driver(self):
        self.assertIs(self.outcome([], []), Outcome.PASSED)
        self.assertIs(self.outcome([self.KILLED] * 3, [self.KILLED] * 2), Outcome.PASSED)
        self.assertIs(self.outcome([self.KILLED], []), Outcome.FAILED)

    def test_one_crash_of_the_drivers_excuses_neither_many_nor_a_hang(self):
        self.assertIs(self.outcome([self.KILLED] * 40, [self.KILLED]), Outcome.FAILED)
        self.assertIs(self.outcome(["no answer in 120 s"], [self.KILLED]), Outcome.FAILED)
