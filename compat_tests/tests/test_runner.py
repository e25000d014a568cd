"""The conformance suite must be able to fail: it is shown runtimes with faults planted in them."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ["BUILD_DIR"])
CONFORM = Path(__file__).resolve().parents[2] / "scripts/conform"

# A fault, the cases that should catch it, and what the report should then say.
FAULTS = [
    ("wrong code", "memory/empty", "cudaMalloc 0 -> cudaErrorInvalidValue"),
    ("crash on null", "bad-arguments/memory", "cudaMalloc with bad argument 1 -> crashes"),
    ("short copy", "copy/each kind", "2D pageable to device kind 1"),
    ("uncleared error", "error/the last error", "cudaGetLastError() -> cudaErrorInvalidValue"),
    ("early context", "context/the primary", "current_context() == nullptr -> false"),
    ("lost wait", "capture/streams fork", "status -> 0"),
    ("dropped field", "graph/each node", "true 0 4 4 1"),
    ("legacy twin", "any-state/memory", "cudaMemsetAsync as its twin"),
]


def conform(*arguments, fault="", **more):
    environment = {
        "LD_PRELOAD": str(BUILD / "compat_tests/tests/libplanted_faults.so"),
        "PLANTED_FAULT": fault,
    }
    command = [CONFORM, "--cpu", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment, **more})


class PlantedFaults(unittest.TestCase):
    def test_the_same_cases_pass_with_no_fault(self):
        result = conform(*(f"--only=runtime/{cases}" for _, cases, _ in FAULTS))
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_each_is_caught_and_shown(self):
        for fault, cases, shown in FAULTS:
            with self.subTest(fault):
                result = conform("--only", f"runtime/{cases}", fault=fault)
                self.assertEqual(result.returncode, 1)
                self.assertIn(shown, result.stdout)

    def test_a_hang_fails_its_case_and_the_run_goes_on(self):
        result = conform("--only=runtime/event", "--only=runtime/version/the v", "--timeout=3", fault="hang")
        self.assertIn("no answer in 3 s", result.stdout)
        self.assertIn("1 matched, 1 failed", result.stdout)

    def test_missing_symbols_are_named(self):
        result = conform(BUILD / "compat_tests/tests/libcudart.so.13", "--only=runtime/event")
        self.assertEqual(result.returncode, 1)
        self.assertIn("undefined symbol: cuda", result.stdout)

    def test_a_case_answered_by_another_library_fails(self):
        ours = BUILD / "lib/opencudart/13/libcudart.so.13"
        command = [CONFORM, "--cpu", BUILD / "compat_tests/tests/libcudart.so.13", "--only=runtime/event"]
        result = subprocess.run(
            command, capture_output=True, text=True, env={**os.environ, "LD_PRELOAD": ours}
        )
        self.assertEqual(result.returncode, 1)
        self.assertIn("answered instead of", result.stdout)

    def test_a_driver_that_the_runtime_opens_later_must_be_the_chosen_one(self):
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copy(BUILD / "lib/opencudart/cpu/libcuda.so.1", folder)
            result = conform("--only=runtime/event", fault="another driver", ANOTHER_DRIVER=copy)
        self.assertIn(f"{copy} answered instead of", result.stdout)

    def test_with_no_driver_ours_is_not_compared_with_itself(self):
        ours = str(BUILD / "lib/opencudart/13/libcudart.so.13")
        result = conform("--only=runtime/no-driver/every error", LD_PRELOAD=ours)
        self.assertEqual(result.returncode, 1)
        self.assertIn("(under NVIDIA's)", result.stdout)


class Reports(unittest.TestCase):
    def test_junit_holds_each_verdict(self):
        with tempfile.NamedTemporaryFile() as file:
            conform(
                "--only",
                " RUNTIME/memory/e",
                "--only=runtime/sharing/ex",
                "--junit",
                file.name,
                fault="wrong code",
            )
            suite = ElementTree.parse(file.name).getroot()
        self.assertEqual([suite.get(count) for count in ("tests", "failures", "skipped")], ["3", "1", "1"])
        self.assertIn("cudaMalloc 0", suite.find("testcase/failure").text)

    def test_a_run_that_skips_every_case_does_not_pass(self):
        result = conform("--only=runtime/graphics")
        self.assertEqual(result.returncode, 1)
        self.assertIn("nothing was checked", result.stdout)

    def test_a_prefix_that_matches_nothing_is_named_beside_one_that_does(self):
        result = conform("--only=runtime/event", "--only=runtime/evnet")
        self.assertEqual(result.returncode, 1)
        self.assertIn("runtime/evnet", result.stderr)

    def test_bad_arguments_are_refused_by_name(self):
        for arguments, named in (
            (["/no/such/file"], "/no/such/file"),
            (["--jobs=0"], "--jobs"),
            (["--cuda=11"], "'11' is not a CUDA version"),
        ):
            result = conform(*arguments)
            self.assertEqual(result.returncode, 2)
            self.assertIn(named, result.stderr)
        self.assertIn("no case", conform("--only=nothing").stderr)

    def test_a_release_is_chosen_however_it_is_typed(self):
        for typed in ("13", " CUDA 13 ", "cuda13.x"):
            self.assertIn("1 matched", conform("--cuda", typed, "--only=runtime/event").stdout)
        self.assertIn("not 13.99", conform("--cuda=13.99").stderr)

    def test_the_static_suite_is_answered_by_no_shared_runtime(self):
        command = [CONFORM, "--cpu", "--static", "--only=runtime/event"]
        shared = str(BUILD / "lib/opencudart/13/libcudart.so.13")
        for preloaded, said in (("", "1 matched"), (shared, "answered instead of")):
            environment = {**os.environ, "LD_PRELOAD": preloaded}
            self.assertIn(
                said, subprocess.run(command, capture_output=True, text=True, env=environment).stdout
            )
