"""Runs nvcc-built programs on our runtime and the CPU driver, from the folder that they were built in."""

import _ctypes
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BASELINE_CPU = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2"}
TRAP_NAN = {"OPENCUDART_CPU_TRAP_NAN": "1"}
LOAD_LATE = """
import ctypes, os, sys
modules = [ctypes.CDLL(path) for path in sys.argv[1:]]
ctypes.CDLL(os.environ["CPU_DRIVER"]).cuInit(0)
ctypes.CDLL("./libdispatch.so").main()
"""
# The wait fails too, so a program that ignores the launch's status cannot go on with a wrong result.
REFUSED = "9.0: cudaErrorNoKernelImageForDevice cudaErrorLaunchFailure"


def run(program: str, *arguments: str, **settings: str) -> subprocess.CompletedProcess[str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OPENCUDART_")}
    environment = inherited | {"OPENCUDART_DRIVER": "cpu"} | settings
    return subprocess.run(
        [Path.cwd() / program, *arguments], env=environment, capture_output=True, text=True, timeout=120
    )


def line_marked(mark: str) -> str:
    lines = Path(__file__).with_name("mistakes.cu").read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return f"mistakes.cu:{number}"


class RightAnswers(unittest.TestCase):
    def assert_passes(self, program: str, output: str, **settings: str) -> None:
        with self.subTest(program=program, **settings):
            result = run(program, **settings)
            self.assertEqual((result.stdout, result.stderr, result.returncode), (output, "", 0))

    def test_thrust(self) -> None:
        for settings in ({}, {"OPENCUDART_CPU_THREADS": "1"}, {"OPENCUDART_CPU_THREADS": "7"}, BASELINE_CPU):
            self.assert_passes("thrust", "", **settings)

    def test_newer_instructions_on_each_engine(self) -> None:
        for program in ("children", "clusters", "tensors", "newer_target", "small_floats"):
            for settings in (
                {},
                {"OPENCUDART_CPU_ENGINE": "compiler"},
                {"OPENCUDART_CPU_SEED": "5"},
                BASELINE_CPU,
            ):
                self.assert_passes(program, "", **settings)

    def test_archives_are_linked(self) -> None:
        result = run("linked", "libpart.a", os.environ["DEVICE_RUNTIME"])
        self.assertEqual((result.stdout, result.stderr, result.returncode), ("", "", 0))

    def test_ptx_for_a_newer_device_runs(self) -> None:
        self.assert_passes("thrust", "", OPENCUDART_CPU_CAPABILITY="8.0")

    def test_a_device_is_as_new_as_the_only_ptx(self) -> None:
        for program in ("dispatch", "dispatch_beside_older", "dispatch_separate"):
            self.assert_passes(program, "12.0: cudaSuccess 1 cudaSuccess 4")
        self.assert_passes("dispatch", "12.1: cudaSuccess 1 cudaSuccess 4", OPENCUDART_CPU_CAPABILITY="12.1")

    def test_a_kernel_that_newer_ptx_leaves_empty_is_refused(self) -> None:
        result = run("dispatch", OPENCUDART_CPU_CAPABILITY="9.0")
        self.assertEqual(result.stdout, REFUSED)
        self.assertRegex(result.stderr, r"kernel on_hopper.* does nothing .* Use --cpu-capability 12\.0")
        self.assert_passes(
            "dispatch", "9.0: cudaSuccess 4", OPENCUDART_CPU_CAPABILITY="9.0", SKIP_DISPATCH="1"
        )

    def test_python_is_ready_for_a_library_that_it_loads_late(self) -> None:
        result = run(sys.executable, "-c", LOAD_LATE)
        self.assertEqual((result.stdout, result.stderr), ("12.0: cudaSuccess 1 cudaSuccess 4", ""))

    def test_python_keeps_the_older_device_unless_a_package_needs_the_newest(self) -> None:
        with tempfile.TemporaryDirectory(suffix="site-packages") as folder:
            module = shutil.copy(_ctypes.__file__, folder)
            self.assertRegex(run(sys.executable, "-c", LOAD_LATE, module).stdout, r"^9\.0:")
            Path(folder, "cupy").mkdir()
            self.assertRegex(run(sys.executable, "-c", LOAD_LATE, module).stdout, r"^12\.0:")

    def test_a_late_library_does_not_run_other_code_than_a_gpu_would(self) -> None:
        result = run(sys.executable, "-c", LOAD_LATE, LD_PRELOAD="./libolder.so", SKIP_DISPATCH="1")
        self.assertEqual(result.stdout, REFUSED)
        self.assertRegex(result.stderr, r"items_per_thread.* when CUDA started. Use --cpu-capability 12")

    def test_every_way_of_building(self) -> None:
        greeting = "thread 0 002.5 10000000000 z%\nthread 1 002.5 10000000000 z%\n"
        for program in ("language", "language_debug", "language_separate", "language_lz4"):
            self.assert_passes(program, greeting)
        self.assert_passes("language", greeting, OPENCUDART_CPU_THREADS="1")
        self.assert_passes("language_lz4", greeting, OPENCUDART_CPU_CAPABILITY="7.5")
        self.assert_passes("language_debug", greeting, **TRAP_NAN, **BASELINE_CPU)


class Reports(unittest.TestCase):
    def assert_reports(self, mistake: str, output: str, *lines: str, **settings: str) -> None:
        """Each line of stderr must be as given, where * stands for any text."""
        result = run("mistakes", mistake, **settings)
        self.assertEqual(result.stdout, output + "\n", result.stderr)
        pattern = "".join(re.escape(line).replace(r"\*", ".*") + "\n" for line in lines)
        self.assertRegex(result.stderr, rf"\A{pattern}\Z")

    def assert_bad_read(self, mistake: str, error: str, access: str, surroundings: str) -> None:
        self.assert_reports(
            mistake,
            error,
            "opencudart: * address in kernel look_up(int const*, int, int*)",
            "  block (0,0,0), thread (0,0,0)",
            f"  4-byte read at {access}",
            f"  {surroundings}",
            f"  at *{line_marked('peek')}, inlined at *{line_marked('fetch')} (ld.*, PTX line *)",
            f"  in fetch(int const*, int), called at *{line_marked('look_up')} (call.uni, PTX line *)",
        )

    def test_a_correct_kernel_is_silent(self) -> None:
        self.assert_reports("none", "cudaSuccess", **TRAP_NAN)

    def test_overrun(self) -> None:
        self.assert_reports(
            "overrun",
            "cudaErrorIllegalAddress",
            "opencudart: illegal address in kernel fill(int*, int)",
            "  block (1,0,0), thread (36,0,0)",
            "  4-byte write at 0x*",
            "  it is 0 bytes past the end of a 400-byte device allocation at 0x*",
            f"  at *{line_marked('fill')} (st.global.*, PTX line *)",
        )

    def test_bad_reads(self) -> None:
        error = "cudaErrorIllegalAddress"
        allocation = "a 400-byte device allocation at 0x*"
        self.assert_bad_read("underrun", error, "0x*", f"it is 8 bytes before {allocation}")
        self.assert_bad_read(
            "freed", error, "0x*", f"it is 12 bytes inside {allocation}, which has been freed"
        )
        self.assert_bad_read("null", error, "0x0", "it is a null pointer, or close to one")
        self.assert_bad_read(
            "host pointer", error, "0x*", "it is not CUDA memory, and may be a host pointer; *"
        )
        self.assert_bad_read(
            "misaligned",
            "cudaErrorMisalignedAddress",
            "0x*2, which is not a multiple of 4",
            f"it is 2 bytes inside {allocation}",
        )

    def test_overruns_of_shared_local_and_heap_memory(self) -> None:
        for mistake, kernel, thread, surroundings in (
            (
                "shared",
                "index_shared",
                31,
                "0 bytes past the end of the 128 bytes of the block's shared memory",
            ),
            ("local", "index_local", 0, "4 bytes past the end of the 32 bytes of the thread's stack"),
            ("heap", "use_heap", 0, "0 bytes past the end of a 20-byte block of the device heap at 0x*"),
        ):
            self.assert_reports(
                mistake,
                "cudaErrorIllegalAddress",
                f"opencudart: illegal address in kernel {kernel}(*)",
                f"  block (0,0,0), thread ({thread},0,0)",
                "  4-byte write at *",
                f"  it is {surroundings}",
                f"  at *{line_marked(kernel)} (st.*)",
            )

    def test_double_free(self) -> None:
        self.assert_reports(
            "double free",
            "cudaErrorLaunchFailure",
            "opencudart: invalid free in kernel use_heap(int, int)",
            "  block (0,0,0), thread (0,0,0)",
            "  0x* did not come from malloc in a kernel, or has been freed already",
            "  at *",
        )

    def test_stack_overflow(self) -> None:
        self.assert_reports(
            "recursion",
            "cudaErrorIllegalAddress",
            "opencudart: stack overflow in kernel recurse(int*)",
            "  block (0,0,0), thread (0,0,0)",
            "  * calls deep, the stack is past its limit of 1024 bytes: raise cudaLimitStackSize",
            "  at *",
            *["  in descend(int volatile*), called at *"] * 8,
            "  and * more calls",
        )

    def test_call_to_a_host_function(self) -> None:
        self.assert_reports(
            "host function",
            "cudaErrorInvalidPc",
            "opencudart: invalid call in kernel call(void (*)())",
            "  block (0,0,0), thread (0,0,0)",
            "  0x* is not the address of a device function of this module",
            "  at *",
        )

    def test_assertion(self) -> None:
        line = "*mistakes.cu:*: void assert_small(): block: [0,0,0], thread: [{},0,0] Assertion `{}` failed."
        lines = (line.format(thread, "threadIdx.x < 2") for thread in (2, 3))
        self.assert_reports("assertion", "cudaErrorAssert", *lines)

    def test_stuck_barrier(self) -> None:
        result = run("mistakes", "barrier")
        self.assertEqual(result.stdout, "cudaErrorLaunchFailure\n")
        self.assertIn("opencudart: a barrier cannot complete in kernel split_barrier()\n", result.stderr)
        for waiters, mark in (
            ("16 threads from (0,0,0) wait for lanes 0xffffffff", "warp_barrier"),
            ("48 threads from (16,0,0) wait for the block", "block_barrier"),
        ):
            self.assertRegex(result.stderr, f"{re.escape(waiters)} at .*{line_marked(mark)} ")

    def test_nan_trap_reports_a_kernel_once(self) -> None:
        self.assert_reports(
            "infinity",
            "cudaSuccess",
            "opencudart: an infinity is made from finite values in kernel divide(float*, float)",
            "  block (0,0,0), thread (7,0,0)",
            f"  at *{line_marked('divide')} (div.rn.f32, PTX line *)",
            **TRAP_NAN,
        )
        self.assert_reports(
            "nan",
            "cudaSuccess",
            "opencudart: a NaN is made from finite values in kernel take_root(double*, double)",
            "  block (0,0,0), thread (0,0,0)",
            "  at * (sqrt.rn.f64, PTX line *)",
            **TRAP_NAN,
        )

    def test_nan_trap_tells_library_errors_from_library_workings(self) -> None:
        self.assert_reports("large tanh", "cudaSuccess", **TRAP_NAN)
        self.assert_reports(
            "negative log",
            "cudaSuccess",
            "opencudart: a NaN is made from finite values in kernel use_maths(float*, float)",
            "  block (0,0,0), thread (0,0,0)",
            "  probably at *mistakes.cu:* (fma.rn.f32, PTX line *); it is stored",
            "  at * (st.global.*)",
            **TRAP_NAN,
        )

    def test_nan_trap_ignores_what_was_not_finite_and_is_off_by_default(self) -> None:
        self.assert_reports("nan from infinities", "cudaSuccess", **TRAP_NAN)
        self.assert_reports("nan", "cudaSuccess")

    def test_unsupported_instruction_fails_the_launch_and_the_wait(self) -> None:
        self.assert_reports(
            "unsupported",
            "cudaErrorNotSupported\ncudaErrorNotSupported",
            "opencudart: kernel use_multicast(*): PTX line *: multimem.*.u32: unsupported instruction",
        )

    def test_host_dereference_faults(self) -> None:
        self.assertEqual(run("mistakes", "host dereference").returncode, -signal.SIGSEGV)

    def test_missing_ptx_names_the_flag(self) -> None:
        result = run("mistakes_without_ptx", "none")
        self.assertEqual(result.stdout, "cudaErrorNoKernelImageForDevice\n")
        self.assertIn("add -gencode arch=compute_90,code=compute_90 ", result.stderr)


if __name__ == "__main__":
    unittest.main()
