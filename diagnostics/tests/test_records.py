"""--trace, --stats and --timeline."""

import itertools
import json
import os
import re
import signal
import subprocess
import unittest

from mistakes import ENVIRONMENT, PROGRAMS, InAFolder, execute, run, run_with_variables

LINE = r"\d\d:\d\d:\d\d\.\d{6} \[\d+:\d+\] (\w+)\(.*\) = \w+ \([\d.]+ us\)( -> .+|: .+)?"


def functions_in(trace):
    return [re.fullmatch(LINE, line)[1] for line in trace.splitlines()]


class Trace(InAFolder):
    def test_a_line_has_names_and_outputs(self):
        trace = run("--trace", "capture").stderr
        self.assertRegex(
            trace, r"\(pStream=0x\w+, flags=cudaStreamNonBlocking\) = cudaSuccess .* -> \*pStream=0x\w+\n"
        )
        self.assertIn("mode=cudaStreamCaptureModeGlobal)", trace)
        self.assertIn("(kernel=scale(float*, int), gridDim=1x1x1, blockDim=256x1x1, ", trace)
        self.assertRegex(trace, r"cudaGraphGetNodes\(graph=0x\w+, nodes=null, .* -> \*numNodes=1\n")
        self.assertEqual(len(set(re.findall(r"\[\d+:(\d+)\]", trace))), 2)
        self.assertIn(
            "desc={x=32, y=0, z=0, w=0, f=cudaChannelFormatKindFloat}", run("--trace", "leak").stderr
        )

    def test_a_filter_chooses_functions(self):
        trace = run(["--trace-filter", "GRAPH, malloc, !*Destroy"], "capture").stderr
        self.assertEqual(
            functions_in(trace),
            ["cudaMalloc", "cudaGraphGetNodes", "cudaGraphInstantiate", "cudaGraphLaunch"],
        )

    def test_the_programs_text_cannot_break_a_line(self):
        trace = run("--trace --explain", "strange_text").stderr
        self.assertEqual(trace.count(r'pciBusId="a\x22b\x0a\x1b[31m\x9b\xff"'), 2)
        self.assertTrue(trace.replace("\n", "").isprintable())

    def test_a_crash_leaves_the_call_that_it_interrupted(self):
        file = self.folder / "trace"
        result = run([f"--trace={file}"], "crash_inside")
        self.assertEqual(result.returncode, -signal.SIGSEGV)
        self.assertRegex(
            file.read_text(),
            r"cudaFree.*\ncrashed during  \[\d+:\d+\] cudaMemGetInfo\(free=0x8, total=null\)\n$",
        )


class Stats(unittest.TestCase):
    def test_calls_copies_kernels_and_memory_are_counted(self):
        report = run("--stats", "pipeline").stderr
        time = r"[\d.]+ [mu]?s"
        self.assertRegex(report, rf"\n +12 +{time} +{time} +0  cudaMemcpyAsync\n")
        for direction in ("host to device", "device to host"):
            self.assertRegex(report, rf"\n +6 +{time} +6 MiB +[\d.]+ GB/s  {direction}\n")
        self.assertRegex(report, rf"\n +6 +{time} +{time} +0  scale\(float\*, int\)\n")
        self.assertRegex(report, r"\n +1 MiB  device 0\n +1 MiB  pinned on the host\n")

    def test_failures_are_counted_and_a_captured_launch_is_not(self):
        self.assertRegex(run("--stats", "bad_launches").stderr, r"\n +100 .* 100  cudaSetDevice\n")
        report = run("--stats", "capture").stderr
        self.assertRegex(report, r"\n +1 .*  graph\n")
        self.assertNotIn("scale", report)


class Timeline(InAFolder):
    def events(self, mistake):
        run(["--timeline", self.folder / "timeline.json"], mistake)
        return json.loads((self.folder / "timeline.json").read_text())["traceEvents"]

    def test_device_work_follows_its_call_in_a_row_for_its_stream(self):
        events = self.events("pipeline")
        rows = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        streams = [row for row, name in rows.items() if re.fullmatch(r"device 0, stream \d+", name)]
        self.assertEqual((len(rows), len(streams)), (4, 2))
        self.assertIn('a"b\\\n\x1b\ufffd', rows.values())

        for row in rows:
            spans = sorted((e for e in events if e["ph"] == "X" and e["tid"] == row), key=lambda e: e["ts"])
            for earlier, later in itertools.pairwise(spans):
                self.assertLessEqual(earlier["ts"] + earlier["dur"], later["ts"])
            if row in streams:
                self.assertEqual(
                    [e["name"] for e in spans], ["host to device", "scale(float*, int)", "device to host"] * 3
                )
                self.assertEqual((spans[0]["args"]["bytes"], spans[1]["args"]["grid"]), (1 << 20, "1024x1x1"))
                self.assertGreater(spans[1]["dur"], 0)

        starts, ends = ({e["id"]: e["ts"] for e in events if e["ph"] == phase} for phase in "sf")
        self.assertEqual(len(starts), 18)
        self.assertTrue(all(starts[arrow] <= ends[arrow] for arrow in starts))

    def test_the_file_is_whole_after_a_crash_and_a_new_run_starts_it_afresh(self):
        self.events("pipeline")
        self.assertEqual(len({event["pid"] for event in self.events("crash_inside")}), 1)

    def test_a_forked_child_repeats_nothing_of_its_parent(self):
        calls = [(e["name"], e["pid"]) for e in self.events("fork_child") if e["ph"] == "X"]
        self.assertEqual(sorted(name for name, _ in calls), ["cudaGetDeviceCount", "cudaMalloc"])
        self.assertEqual(len({process for _, process in calls}), 2)


class Together(InAFolder):
    def variables(self):
        files = {f"OPENCUDART_{name}": str(self.folder / name) for name in ("TRACE", "TIMELINE", "REPORT")}
        return files | {f"OPENCUDART_{name}": "on" for name in ("EXPLAIN", "BLAME", "STATS", "LEAKS")}

    def test_processes_that_share_files_garble_none(self):
        environment = {**ENVIRONMENT, **self.variables(), "OPENCUDART_DRIVER": "cpu"}
        words = [PROGRAMS / "mistakes_bare", "pipeline"]
        ranks = [subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL) for _ in range(6)]
        self.assertEqual([rank.wait() for rank in ranks], [0] * 6)

        self.assertEqual(functions_in((self.folder / "TRACE").read_text()).count("cudaMemcpyAsync"), 6 * 12)
        events = json.loads((self.folder / "TIMELINE").read_text())["traceEvents"]
        kernels = [event["pid"] for event in events if event["name"] == "scale(float*, int)"]
        self.assertEqual(sorted(kernels), sorted([rank.pid for rank in ranks] * 6))
        self.assertEqual((self.folder / "REPORT").read_text().count(": statistics\n       calls"), 6)

    def test_files_that_reach_the_size_limit_get_a_warning_and_the_program_runs_on(self):
        words = ["prlimit", "--fsize=4096", PROGRAMS / "mistakes_bare", "pipeline"]
        result = execute(words, OPENCUDART_DRIVER="cpu", **self.variables())
        self.assertEqual(result.returncode, 0)
        for name in ("TRACE", "TIMELINE"):
            self.assertEqual(result.stderr.count(f"cannot write {self.folder / name}: File too large"), 1)
        self.assertTrue(json.loads((self.folder / "TIMELINE").read_text())["traceEvents"])

    @unittest.skipIf(os.environ["SANITIZER"], "a sanitizer keeps what is freed")
    def test_memory_stays_bounded(self):
        result = run_with_variables("many_calls", **self.variables())
        self.assertGreater((self.folder / "TIMELINE").stat().st_size, 10 << 20)
        self.assertLess(int(result.stdout), 3 << 10)
