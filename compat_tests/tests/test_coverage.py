"""The coverage page calls a function proved only if some case would miss what the function does."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from compat_tests.runner.cases import Need, discover
from compat_tests.runner.stack import ROOT, Build, Stack

BUILD = Build(Path(os.environ["BUILD_DIR"]))
PROVED = "proved"
UNCHECKED = "succeeds, effect unchecked"


def coverage(*prefixes):
    """Each function's row, as its verdict, its count of cases and its note."""
    with tempfile.NamedTemporaryFile("r") as file:
        only = [f"--only=runtime/{prefix}" for prefix in prefixes]
        command = [ROOT / "scripts/conform", "--cpu", "--coverage", file.name, *only]
        subprocess.run(command, check=True, capture_output=True)
        rows = re.findall(r"^\| `(\w+)` \| (.*) \| (\d+) \| (.*) \|$", file.read(), flags=re.MULTILINE)
    return {name: (verdict, int(cases), note) for name, verdict, cases, note in rows}


class Verdicts(unittest.TestCase):
    def test_each_follows_from_the_calls_that_were_made(self):
        rows = coverage("event", "bad-arguments/devices")
        self.assertEqual(rows["cudaEventRecord"][:2], (PROVED, 2))
        self.assertRegex(rows["cudaEventRecord"][2], "^event/time runs")
        self.assertEqual(rows["cudaFuncGetName"][:2], (UNCHECKED, 1))
        self.assertEqual(rows["cudaDeviceEnablePeerAccess"][:2], ("error paths only", 1))
        self.assertRegex(rows["cudaDeviceEnablePeerAccess"][2], "^needs a second GPU")
        self.assertEqual(rows["cudaGraphLaunch"][:2], ("not proved", 0))

    def test_no_sweep_proves_anything(self):
        """The sweeps are found by a table's subject, so that one in a new chapter is tried too."""
        cases = discover(BUILD.folder, ["runtime"], Stack(BUILD, BUILD.runtime).environment)
        sweeps = [it.name for it in cases if it.name.endswith("new in CUDA 13.0") and it.need is Need.NOTHING]
        self.assertIn("side-effects/new in CUDA 13.0", sweeps)
        verdicts = {verdict for verdict, _, _ in coverage(*sweeps).values()}
        self.assertIn(UNCHECKED, verdicts)
        self.assertNotIn(PROVED, verdicts)

    def test_a_call_of_which_a_case_sees_only_the_code_is_unchecked(self):
        self.assertEqual(coverage("event")["cudaEventDestroy"][0], UNCHECKED)

    def test_binding_a_context_proves_only_the_calls_that_are_for_that(self):
        rows = coverage("device/the profiler", "context/the primary")
        self.assertEqual(rows["cudaProfilerStart"][0], UNCHECKED)
        self.assertEqual(rows["cudaSetDevice"][0], PROVED)
