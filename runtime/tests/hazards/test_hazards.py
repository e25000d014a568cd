"""The runtime at awkward moments, under load, and over a driver or an allocator that fails."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
HERE = BUILD / "runtime/tests/hazards"
SCRIPTS = Path(__file__).parent
RUNTIME = BUILD / "lib/opencudart/13/libcudart.so.13"
CPU_DRIVER = BUILD / "lib/opencudart/cpu/libcuda.so.1"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENCUDART_")} | {
    "OPENCUDART_DRIVER": str(CPU_DRIVER),
    "OPENCUDART_COPY_THREADS": "2",
}
SANITIZER = os.environ["SANITIZER"]

measures_memory = unittest.skipIf(SANITIZER, "a sanitizer keeps what is freed")
replaces_the_allocator = unittest.skipIf(SANITIZER, "a sanitizer has its own allocator")


def run(*command, **variables):
    return subprocess.run(command, env=ENVIRONMENT | variables, capture_output=True, text=True, timeout=200)


def in_parallel(step, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(step, items))


class PlainAndWatched(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        switches = {f"OPENCUDART_{name}": "1" for name in ("BLAME", "EXPLAIN", "LEAKS", "STATS", "FAST")}
        self.watched = switches | {
            "OPENCUDART_MEMORY_LIMIT": "4GiB",
            "OPENCUDART_TIMELINE": "/dev/null",
            "OPENCUDART_TRACE": "/dev/null",
            "OPENCUDART_REPORT": str(self.folder / "report"),
        }


class LifeCycle(PlainAndWatched):
    def survives(self, scenario, times=1):
        times = min(times, 4) if SANITIZER else times  # It sees a fault that would rarely crash.
        for variables in ({}, self.watched):
            results = in_parallel(
                lambda each: run(HERE / "hazard_life_cycle", HERE, SCENARIO=scenario, **each),
                [variables] * times,
            )
            self.assertEqual([(it.returncode, it.stderr) for it in results if it.returncode], [], variables)
        return results[0].stdout

    def test_constructors_destructors_and_exit_handlers(self):
        self.assertEqual(self.survives("around_main").count("late call: cuda"), 2)

    def test_exit_while_threads_poll(self):
        self.survives("exit_while_polling", times=200)

    def test_exit_while_threads_launch_and_copy(self):
        self.survives("exit_while_working", times=50)
        self.survives("exit_while_copying", times=20)

    @unittest.skipIf(SANITIZER == "address", "g++ 12's can leave its allocator locked in the child")
    def test_fork_before_and_during_use(self):
        self.survives("forks")

    def test_a_thousand_rounds_of_a_plugin(self):
        self.survives("plugin_rounds")

    def test_a_second_copy_in_a_plugin_that_is_closed_while_its_workers_live(self):
        self.survives("two_copies")

    @unittest.skipIf(SANITIZER == "thread", "its runtime cannot be opened late")
    def test_the_library_is_opened_used_and_closed(self):
        result = run(sys.executable, SCRIPTS / "open_and_close.py", RUNTIME, **self.watched)
        self.assertEqual((result.returncode, result.stdout), (0, "0\n" * 20))

    @unittest.skipIf(SANITIZER, "a sanitizer has signal handlers")
    def test_a_program_that_never_calls_it_is_left_alone(self):
        result = run(SCRIPTS / "bystander.sh", RUNTIME, **self.watched)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(list(self.folder.iterdir()), [])


class SideEffects(PlainAndWatched):
    def goes_unnoticed(self, scenario, times=1):
        results = in_parallel(
            lambda each: run(HERE / "hazard_side_effects", scenario, HERE, **each), [{}, self.watched] * times
        )
        self.assertEqual([(it.returncode, it.stderr) for it in results if it.returncode], [])

    def test_a_race_to_load_a_kernel_breaks_no_capture(self):
        self.goes_unnoticed("first_launch_in_captures", times=20)

    def test_closing_a_plugin_breaks_no_capture(self):
        self.goes_unnoticed("plugin_closed_in_a_capture")

    def test_a_staged_copy_breaks_no_capture(self):
        self.goes_unnoticed("large_copy_beside_a_capture")

    def test_another_threads_kernel_sees_all_of_a_staged_copy_or_none(self):
        self.goes_unnoticed("work_beside_a_large_copy")

    def test_threads_staged_copies_in_one_stream_do_not_mix(self):
        self.goes_unnoticed("large_copies_in_one_stream")

    @unittest.skipIf(SANITIZER, "a sanitizer has signal handlers")
    def test_a_fault_in_a_staged_copy_is_handled_on_the_callers_thread(self):
        self.goes_unnoticed("fault_in_a_copy")


class Load(PlainAndWatched):
    def outputs(self, name):
        results = in_parallel(
            lambda each: run(HERE / "hazard_load", name, OPENCUDART_CPU_DEVICES="4", **each),
            [{}, self.watched],
        )
        self.assertEqual([(it.returncode, it.stderr) for it in results], [(0, "")] * 2)
        return [it.stdout for it in results]

    def test_64_threads_on_4_devices(self):
        self.outputs("many_threads")
        self.assertIn(": no leaks\n", (self.folder / "report").read_text())

    def test_copies_of_100_mib_arrive_whole(self):
        self.outputs("long_copies")

    @measures_memory
    def test_short_lived_threads_leave_nothing_behind(self):
        self.assertLess(max(map(int, self.outputs("short_threads"))), 1024)

    @measures_memory
    def test_a_million_calls_leave_memory_flat(self):
        self.assertLess(max(map(int, self.outputs("million_calls"))), 1024)


def failing_allocations_in(library):
    return {"LD_PRELOAD": str(HERE / "libfailing_malloc.so"), "FAIL_IN": library}


# The first allocation, as a library loads, is the reserve from which C++ throws when memory has run out.
FOR_GOOD = {"first": 2, "suffix": "+"}


class Faults(PlainAndWatched):
    def job(self, name="one_job", **variables):
        failing = {"OPENCUDART_DRIVER": str(HERE / "libfailing_driver.so"), "REAL_DRIVER": str(CPU_DRIVER)}
        result = run(HERE / "hazard_load", name, **failing, **variables)
        self.assertEqual(result.returncode, 0, (variables, result.stderr))
        return result.stdout.strip(), dict(re.findall(r"(\w+)=(\S+)", result.stderr))

    def fail_each(self, variable, counted, first=1, step=1, suffix="", may_hold=False, **job):
        """Returns the outcomes."""
        outcome, counts = self.job(**{variable: "0"}, **job)
        self.assertEqual(outcome, "cudaSuccess")
        numbers = range(first, int(counts[counted]) + 1, step)
        results = in_parallel(lambda number: self.job(**{variable: f"{number}{suffix}"}, **job), numbers)
        if not may_hold:
            # A driver that was never loaded, for want of memory, reports nothing.
            unreported = None if counted == "calls" else "0"
            all_counts = [counts, *(counts for _, counts in results)]
            self.assertEqual([counts for counts in all_counts if counts.get("held", unreported) != "0"], [])
        return {outcome for outcome, _ in results}

    def test_each_driver_call_fails_in_turn(self):
        # The diagnostics multiply the calls, so they watch a job that is too small for a staged copy.
        for job in ({}, {"name": "small_job", "may_hold": True, **self.watched}):
            self.assertEqual(self.fail_each("FAIL_CALL", "calls", **job), {"cudaSuccess", "cudaErrorUnknown"})

    @replaces_the_allocator
    def test_each_host_allocation_fails_in_turn_once_and_for_good(self):
        failing = failing_allocations_in("libcudart.so")
        for job in ({}, {"may_hold": True, "OPENCUDART_FAST": "1"}, {"may_hold": True, **self.watched}):
            for manner in ({}, FOR_GOOD):
                outcomes = self.fail_each("FAIL_ALLOCATION", "allocations", **failing, **job, **manner)
                self.assertIn("cudaErrorMemoryAllocation", outcomes)
                self.assertEqual(outcomes - REFUSALS, set())

    @replaces_the_allocator
    def test_failing_mappings_change_no_answer(self):
        failing = failing_allocations_in("libcudart.so")
        self.assertEqual(self.fail_each("FAIL_MAPPING", "allocations", **failing), {"cudaSuccess"})
        # Finding the mistake's line takes as many more as the machine has debug information.
        for choice in ("1", "1+", "2", "2+", "3", "3+"):
            outcome, _ = self.job("one_mistake", FAIL_MAPPING=choice, **failing, **self.watched)
            self.assertEqual(outcome, "cudaErrorInvalidDevice")

    @replaces_the_allocator
    def test_the_cpu_driver_survives_running_out_of_memory_during_a_job(self):
        job = {"name": "small_job", "step": 7, **failing_allocations_in("libcuda.so")}
        outcomes = self.fail_each("FAIL_ALLOCATION", "allocations", **job, **FOR_GOOD)
        self.assertEqual(outcomes, {"cudaSuccess", "cudaErrorMemoryAllocation"})

    @replaces_the_allocator
    def test_the_cpu_driver_refuses_calls_before_its_spare_memory_has_gone(self):
        failing = failing_allocations_in("libcuda.so")
        results = in_parallel(
            lambda number: run(
                HERE / "hazard_load", "million_calls", FAIL_ALLOCATION=f"{number}+", **failing
            ),
            range(10_000, 10_060),  # Well after the kernel has been loaded.
        )
        self.assertEqual(
            {(it.returncode, it.stderr) for it in results}, {(3, "expected cudaErrorMemoryAllocation\n")}
        )

    def test_a_function_that_the_driver_lacks_fails_only_its_callers(self):
        self.assertEqual(self.job(WITHOUT="cuEventRecord")[0], "cudaErrorCallRequiresNewerDriver")
        self.assertEqual(
            self.job(WITHOUT="cuMemHostRegister")[0], "cudaSuccess"
        )  # The driver makes the copy.


# A kernel whose registration failed is unknown from then on.
REFUSALS = {"cudaSuccess", "cudaErrorMemoryAllocation", "cudaErrorInvalidResourceHandle"}
