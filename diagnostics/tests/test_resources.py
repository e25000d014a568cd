"""--leaks, --memory-limit and --fail."""

import unittest

from mistakes import headlines, place, run, run_with_variables


class Leaks(unittest.TestCase):
    def test_each_kind_is_listed_by_its_call_stack(self):
        for build in ("debug", "optimised"):
            result = run("--leaks", "leak", build=build)
            self.assertEqual(
                headlines(result),
                [
                    "never released: 12 MiB in 3 device allocations, 4 KiB in 1 pinned allocation, "
                    "8 KiB in 1 array, 1 stream, 1 event, 1 graph"
                ],
            )
            self.assertRegex(
                result.stderr,
                rf"12 MiB in 3 device allocations, from cudaMalloc at {place('floats')}\n"
                rf".*\n.*{place('leaks thrice')}\n",
            )
            self.assertIn(
                f"1 pinned allocation, from cudaMallocHost at {place('leaks pinned')}", result.stderr
            )
            self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_a_double_free_shows_the_first(self):
        result = run("--leaks --explain", "double_free")
        self.assertRegex(headlines(result)[0], f"^double free in cudaFree: .* at {place('second free')}$")
        self.assertEqual(result.stderr.count(f"first released by cudaFree at {place('first free')}"), 1)

    def test_a_reset_and_a_static_destructor_release(self):
        for build in ("debug", "optimised"):
            self.assertEqual(headlines(run("--leaks", "free_late", build=build)), ["no leaks"])

    def test_findings_fail_only_a_run_that_would_have_succeeded(self):
        self.assertEqual(run("--leaks-exit-code 7", "leak").returncode, 7)
        self.assertEqual(run("--leaks-exit-code 7", "leak", "3").returncode, 3)
        self.assertEqual(run("--leaks-exit-code 7", "pipeline").returncode, 0)
        result = run("--leaks-exit-code 7 --fast", "double_free", build="optimised")
        self.assertEqual((result.returncode, result.stdout), (7, "freed: cudaErrorInvalidValue\n"))

    def test_a_forked_child_does_not_answer_for_its_parent(self):
        self.assertEqual(
            headlines(run("--leaks", "fork_child")),
            ["no leaks", "never released: 4 bytes in 1 device allocation"],
        )


class MemoryLimit(unittest.TestCase):
    EXPECTED = (
        "first: cudaSuccess\n"
        "free 24, total 64 and 64\n"
        "second: cudaErrorMemoryAllocation\n"
        "last error: cudaErrorMemoryAllocation\n"
        "pitched: cudaErrorMemoryAllocation\n"
        "in a stream: cudaErrorMemoryAllocation\n"
        "array: cudaErrorMemoryAllocation\n"
        "pinned: cudaSuccess\n"
        "after a free: cudaSuccess\n"
        "free 64, total 64 and 64\n"
    )

    def test_allocations_and_queries_agree_on_the_limit(self):
        for flags in (["64M"], [" 0.0625 gb"], ["64MiB", "--fast"]):
            result = run(["--memory-limit", *flags], "fill_memory")
            self.assertEqual((result.stdout, result.stderr), (self.EXPECTED, ""))

    def test_a_bad_variable_gets_one_warning_and_no_limit(self):
        result = run_with_variables("fill_memory", OPENCUDART_MEMORY_LIMIT="64 megs")
        self.assertRegex(
            result.stderr, '^opencudart: ignoring OPENCUDART_MEMORY_LIMIT="64 megs": expected a size.*\n$'
        )
        self.assertIn("second: cudaSuccess", result.stdout)


class Fail(unittest.TestCase):
    def results(self, failures):
        return run(["--fail", failures], "allocate_five").stdout.splitlines()

    def test_only_the_named_call_fails_and_becomes_the_last_error(self):
        good = "0 0 1"
        self.assertEqual(
            self.results("cudaMalloc:3"), [good, good, "2 2 0", good, good, "launched: cudaSuccess"]
        )
        self.assertEqual(self.results(" CUDAMALLOC : 4+ ")[:5], [good, good, good, "2 2 0", "2 2 0"])

    def test_the_code_can_be_chosen(self):
        for error in ("cudaErrorNotPermitted", "notpermitted", "800"):
            self.assertEqual(self.results(f"cudaMalloc:1:{error}")[0], "800 800 0")

    def test_a_chevron_launch_counts_as_cudaLaunchKernel(self):
        self.assertEqual(
            self.results("cudaMalloc:9,cudaLaunchKernel")[-1], "launched: cudaErrorLaunchOutOfResources"
        )

    def test_the_user_hears_whether_it_happened(self):
        self.assertRegex(
            headlines(run("--fail cudaMalloc:3", "allocate_five"))[0], "^failing call 3 of cudaMalloc"
        )
        self.assertEqual(
            headlines(run("--fail cudaMalloc:9", "allocate_five")),
            ["call 9 of cudaMalloc was to fail, but the program made 5 calls of that name"],
        )

    def test_an_unknown_error_in_the_variable_gets_a_warning(self):
        result = run_with_variables("allocate_five", OPENCUDART_FAIL="cudaMalloc:1:Broken")
        self.assertEqual(
            result.stderr,
            "opencudart: OPENCUDART_FAIL: Broken is no CUDA error, so cudaMalloc will not fail\n",
        )
        self.assertEqual(result.stdout.count("0 0 1"), 5)
