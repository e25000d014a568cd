"""--explain and --blame."""

import os
import pty
import re
import subprocess
import unittest

from mistakes import BUILD, COMMAND, ENVIRONMENT, InAFolder, command, execute, headlines, place, run


class Explain(unittest.TestCase):
    def assert_reasons(self, result, reasons):
        failures = [line for line in headlines(result) if " failed with " in line]
        self.assertEqual(len(failures), len(reasons), result.stderr)
        for line, reason in zip(failures, reasons, strict=True):
            self.assertRegex(line, reason)
        self.assertEqual(result.stdout, "")

    def test_a_launch_names_the_limit_the_kernel_and_the_line(self):
        for build in ("debug", "optimised"):
            self.assert_reasons(
                run("--explain", "bad_launches", build=build),
                [
                    re.escape(
                        f"block of 2048 threads exceeds 1024 for scale(float*, int), at {place('big block')}"
                    ),
                    "grid of 0x1x1 is empty",
                    "grid's y of 70000 exceeds 65535",
                    "block's z of 128 exceeds 64",
                    "dynamic shared memory of 100000 bytes exceeds 49152",
                    r"block of 256 threads exceeds 128 for narrow\(\)",
                    f"grid of 1000000 blocks exceeds .* at {place('cooperative')}",
                    f"there is no device 99: the count is 1, at {place('no device')}",
                ],
            )

    def test_a_memory_call_names_the_argument(self):
        result = run("--explain", "bad_memory")
        self.assert_reasons(
            result,
            [
                f"1024 bytes at dst overrun its allocation of 1024 .* offset 64, at {place('overrun')}",
                "dst is null",
                "devPtr .* is not device memory",
                "not the start of its device allocation, but 4 bytes into it",
                "is nothing that the runtime has handed out",
                "is from cudaMalloc, and is not for cudaFreeHost",
                "1 PiB was asked for, and device 0 has .* free",
                "cudaEventInterprocess needs cudaEventDisableTiming",
                "start has not been recorded",
                "pStream is null",
                "1048576 bytes, with the kernel's static shared memory, are not within",
                "the device allocation given as src has been released",
            ],
        )
        self.assertIn(f"first released by cudaFree at {place('before its use')}", result.stderr)
        self.assertIn("the driver says: cuMemcpyHtoD_v2: 1024 bytes at", result.stderr)

    def test_a_failure_in_a_loop_is_explained_once_and_counted(self):
        self.assertIn(
            "99 more failures repeated what is explained above", headlines(run("--explain", "bad_launches"))
        )

    def test_a_program_with_no_debug_information_gets_its_function_and_offset(self):
        report = run("--explain", "unread", build="bare").stderr
        self.assertRegex(
            report, r", at mistakes_bare\+0x\w+\n.*\n    in \(anonymous namespace\)::unread\(\) at "
        )

    def test_only_an_error_that_was_never_read_is_reported_at_exit(self):
        self.assertIn(
            f"cudaErrorInvalidValue from a <<<>>> launch at {place('unread')} was never read "
            "with cudaGetLastError",
            headlines(run("--explain", "unread")),
        )
        self.assertNotIn("never read", run("--explain", "bad_memory").stderr)

    def test_a_fault_lists_the_launches_that_no_wait_has_cleared(self):
        result = run("--explain", "fault")
        self.assertRegex(
            headlines(result)[0],
            f"earlier device fault, cudaErrorIllegalAddress.* {place('meets the fault')}",
        )
        self.assertEqual(
            re.findall(r"^    (.*<<<.*), in stream \d+(.*)", result.stderr, flags=re.MULTILINE),
            [
                (f"scale(float*, int)<<<1, 256>>> at {place('innocent')}", ", 3 times"),
                (f"stray(int*)<<<2, 32>>> at {place('guilty')}", ""),
            ],
        )

    def test_a_fault_that_the_program_never_waited_for_is_reported_at_exit(self):
        result = run("--explain", "launch_stray")
        self.assertIn("exiting without having seen a device fault", headlines(result)[0])
        self.assertIn(place("guilty"), result.stderr)

    def test_a_correct_program_gets_no_report(self):
        self.assertEqual(run("--explain --blame", "pipeline").stderr, "")

    def test_the_limit_is_given_as_the_reason_where_it_is_one(self):
        first = headlines(run("--explain --memory-limit 64M", "fill_memory"))[0]
        self.assertIn("40 MiB more would pass the memory limit of 64 MiB, with 40 MiB in use", first)

    def test_every_refusal_of_a_bad_argument_has_a_reason_from_the_runtime_or_the_driver(self):
        cases = BUILD / "compat_tests/runtime_cases"
        listed = execute([COMMAND, "run", "--cpu", "--", cases, "--list"]).stdout
        failures, unexplained = 0, set()
        for name in re.findall(r"^(bad-arguments/[^\t\n]*)", listed, flags=re.MULTILINE):
            trace = execute(
                [COMMAND, "run", "--cpu", "--trace", "--", cases, name], CUDA_LOG_FILE="stderr"
            ).stderr
            driver_spoke = False
            for line in trace.splitlines():
                call = re.match(
                    r"\S+ \[\d+:\d+\] (\w+)\(.*\) = (cudaError(?!NotReady)\w+) \(.*? us\)(: .+)?$", line
                )
                if call and not call[1].endswith("LastError"):
                    failures += 1
                    unexplained |= set() if call[3] or driver_spoke else {call.group(1, 2)}
                driver_spoke = line.startswith("[CUDA]") and "cuCtxGetId" not in line
        self.assertGreater(failures, 500)
        self.assertEqual(unexplained, set())


class Blame(unittest.TestCase):
    def test_a_fault_names_its_kernel_and_launch(self):
        for build in ("debug", "optimised"):
            result = run("--blame", "fault", build=build)
            (line,) = headlines(result)
            self.assertRegex(
                line, rf"^stray\(int\*\)<<<2, 32>>> faulted with cudaErrorIllegalAddress.* {place('guilty')}$"
            )
            self.assertEqual(result.stdout, "synchronised: cudaErrorIllegalAddress\n")

    def test_no_tool_disturbs_a_capture(self):
        result = run("--blame --explain --stats --leaks", "capture")
        self.assertEqual(result.stdout, "captured: cudaSuccess\nnodes: 1\nran: cudaSuccess\n")
        beside_a_copy = run("--blame --explain --stats --leaks", "empty_copy")
        self.assertEqual(beside_a_copy.stdout, "copied: cudaSuccess\ncaptured: cudaSuccess\n")
        self.assertEqual(headlines(result), ["no leaks", "statistics"])


class Reports(InAFolder):
    def on_a_terminal(self, **variables):
        reader, terminal = pty.openpty()
        environment = {**ENVIRONMENT, "NO_COLOR": "", **variables}
        subprocess.run(command(["--leaks"], "free_late"), env=environment, stderr=terminal, check=True)
        text = os.read(reader, 4096)
        os.close(reader)
        os.close(terminal)
        return text

    def test_colour_is_for_a_terminal_only(self):
        self.assertIn(b"\x1b[", self.on_a_terminal())
        self.assertNotIn(b"\x1b", self.on_a_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b", run("--leaks", "free_late").stderr)

    def test_reports_go_to_the_named_file(self):
        result = run(["--explain", "--report", self.folder / "%p 100%%.txt"], "unread")
        (file,) = self.folder.iterdir()
        self.assertRegex(file.name, r"^\d+ 100%\.txt$")
        self.assertIn(f"opencudart[{file.name.split()[0]}]: a <<<>>> launch failed", file.read_text())
        self.assertEqual(result.stderr, "")

    def test_an_unwritable_file_gets_one_warning_and_the_program_runs_on(self):
        for flag in ("--report=", "--timeline=", "--trace="):
            for path in ("/no/such/folder/file", "/dev/full"):
                result = run(["--leaks", flag + path], "capture")
                self.assertEqual(result.stderr.count(f"cannot write {path}"), 1, result.stderr)
                self.assertIn("ran: cudaSuccess", result.stdout)
