"""Unmodified programs under --fast and --sleep-on-wait, on the CPU driver."""

import re
import sys

from test_interposer import HERE, program, run, traced
from workbench import BUILD, Case, make, opencudart

LOOPS = BUILD / "benchmarks/queue/launch_loops"


def count(result, words):
    return int(re.search(rf"(\d+)  {words}", result.stderr)[1])


def checksums(result):
    return [line.split(": ")[2] for line in result.stdout.strip().splitlines()]


class Queue(Case):
    def test_a_program_with_a_static_runtime_gets_the_same_results(self):
        expected = checksums(run("", LOOPS, 1))
        self.assertEqual(len(expected), 8)
        result = run("--fast --sleep-on-wait --stats", LOOPS, 1)
        self.assertEqual(checksums(result), expected)
        self.assertGreater(count(result, r"of \d+ launches, sets, copies and event calls were queued"), 0)

    def test_a_program_of_the_driver_api(self):
        self.check(run("--fast", program(), "many"), "42\n")
        result = run("--fast --stats --trace-filter=launch", program(), "many")
        self.assertEqual(traced(result), ["cuLaunchKernel"] * 100)
        self.assertGreater(count(result, "of 100 launches"), 0)
        self.assertRegex(result.stderr, r" 100 +- +- +100  store\n")

    def test_no_queue_leaves_the_device_times(self):
        result = run("--fast --no-queue --stats", program(), "many")
        self.assertNotIn("queued", result.stderr)
        self.assertRegex(result.stderr, r" 100 [^\n]* 0  store\n")

    def test_it_stands_aside_for_a_profiler(self):
        (self.folder / "cupti.c").write_text("int cuptiActivityEnable(int kind) { return kind + 100; }")
        cupti = make("libcupti.so.13", "cc", "-shared", "-fPIC", self.folder / "cupti.c")
        code = """import sys
from ctypes import *
print(CDLL(sys.argv[1]).cuptiActivityEnable(3), flush=True)
CDLL(sys.argv[2]).main(2, (c_char_p * 2)(None, b"many"))"""
        result = run(
            "--fast --stats", sys.executable, "-c", code, cupti, program("libmany.so", "-shared", "-fPIC")
        )
        self.assertEqual((result.stdout, count(result, "of 0 launches")), ("103\n42\n", 0))
        self.assertIn("The queue stood aside, since a profiler is attached.", result.stderr)

    def test_a_function_that_is_newer_than_the_interposer_goes_through_the_queue(self):
        flags = ("-shared", "-fPIC", "-Wl,-soname=libcuda.so.1")
        driver = make("libcuda.so.1", "cc", *flags, "-DDRIVER", HERE / "newer_driver.c")
        caller = make("newer", "cc", HERE / "newer_driver.c", driver, "-ldl")
        for flags, place in (((), "libcuda.so.1"), (("--fast",), "libopencudart_interposer.so")):
            result = opencudart("run", *flags, caller, LD_LIBRARY_PATH=driver.parent)
            self.check(result, f"{place} 1234567892 {place} 1234567892\n")
