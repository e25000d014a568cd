"""A recorded crash may be repeated by NVIDIA's driver, and by nothing of ours."""

import os
import sys
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from compat_tests.runner import conform, references
from compat_tests.runner.cases import Case, Need, Run
from compat_tests.runner.stack import Build, Stack
from compat_tests.runner.verdicts import Outcome

BUILD = Build(Path(os.environ["BUILD_DIR"]))
CRASH = ["a call -> crashes"]


def outcome(suite, gpus, live=False, recorded=CRASH):
    examiner = conform.Examiner(BUILD, BUILD.runtime, gpus, live, seconds=1)
    with (
        mock.patch.object(references, "load", return_value=recorded),
        mock.patch.object(Stack, "run", return_value=Run(CRASH, "", "")),
    ):
        return examiner.judge(Case(suite, "chapter/rule", Need.NOTHING, Path())).outcome


class RepeatedCrash(unittest.TestCase):
    def test_nvidias_driver_matches_its_recording(self):
        self.assertIs(outcome("driver", gpus=1), Outcome.MATCHED)
        self.assertIs(outcome("driver", gpus=1, live=True), Outcome.MATCHED)

    def test_nvidias_driver_is_still_held_to_the_recording(self):
        self.assertIs(outcome("driver", gpus=1, recorded=["a call -> 0"]), Outcome.FAILED)

    def test_the_cpu_driver_fails(self):
        self.assertIs(outcome("driver", gpus=0), Outcome.FAILED)

    def test_our_runtime_fails(self):
        self.assertIs(outcome("runtime", gpus=1), Outcome.FAILED)
