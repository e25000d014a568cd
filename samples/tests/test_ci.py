"""The sample project fails on its race, through CMake's one line and through the GitHub Action's step."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_DIR"]).resolve()


def run(*command):
    return subprocess.run([str(word) for word in command], cwd=ROOT, capture_output=True, text=True)


class InCi(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.tree = Path(folder.name)
        for words in (
            ["-S", "samples/ci", "-B", cls.tree, "-GNinja", f"-DCMAKE_PREFIX_PATH={BUILD}"],
            ["--build", cls.tree],
        ):
            result = run("cmake", *words)
            assert result.returncode == 0, result.stdout + result.stderr

    def action(self, command, flags=""):
        step = (ROOT / "packaging/action/check.py", BUILD / "bin/opencudart", self.tree / "results")
        return run(sys.executable, *step, f"--flags={flags}", f"--command={command}")

    def test_ctest(self):
        result = run("ctest", "--test-dir", self.tree, "--output-on-failure")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("race in shared memory", result.stdout)

    def test_a_finding_is_an_annotation_of_one_line_and_coverage_is_kept(self):
        result = self.action(self.tree / "sum")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(
            result.stdout,
            r"(?m)^::error title=opencudart%3A race,file=samples/guide/sum.cu,line=\d+::race .*%0A",
        )
        self.assertIn("samples/guide/sum.cu\n", (self.tree / "results/kernels.info").read_text())

    def test_a_suppressed_finding_is_none(self):
        (self.tree / "known races").write_text("*: sum.cu\n")
        result = self.action(f"{self.tree / 'sum'} || true", f"--suppressions '{self.tree}/known races'")
        self.assertEqual((result.returncode, "::error" in result.stdout), (0, False))

    def test_the_commands_own_failure_and_a_bad_flag_fail_the_step(self):
        self.assertEqual(self.action("(exit 3) | cat").returncode, 3)
        self.assertEqual(self.action("true", "--no-such-flag").returncode, 2)
