"""Each release's runtime over drivers of other releases, and choosing toolkits at configure time."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from test_library import BUILD, ROOT, SHARED, run, script

CUDA_12 = BUILD / "lib/opencudart/12/libcudart.so.12"
RELEASE = tuple(map(int, (BUILD / "compat_tests/release.txt").read_text().split(".")))


def dated_driver(version):
    return str(BUILD / f"runtime/tests/libdated_driver_{version}.so")


@unittest.skipUnless(CUDA_12.exists(), "the build has no second toolkit")
class Cuda12OnAnOlderDriver(unittest.TestCase):
    def answer(self, code):
        result = script(code, CUDA_12, OPENCUDART_DRIVER=dated_driver(12020))
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_older_forms_work_and_newer_ones_ask_for_a_newer_driver(self):
        code = """
event, graph, room = c_void_p(), c_void_p(), create_string_buffer(2048)
cudart.cudaEventCreate(byref(event)); cudart.cudaEventRecord(event, None); cudart.cudaEventSynchronize(event)
cudart.cudaGraphCreate(byref(graph), 0)
print(cudart.cudaGetDeviceProperties_v2(room, 0))
print(cudart.cudaEventElapsedTime(room, event, event), cudart.cudaEventElapsedTime_v2(room, event, event))
print(cudart.cudaGraphGetEdges(graph, None, None, room),
      cudart.cudaGraphGetEdges_v2(graph, None, None, None, room))
print(cudart.cudaStreamGetCaptureInfo_v2(None, room, *[None] * 4),
      cudart.cudaStreamGetCaptureInfo_v3(None, room, *[None] * 5))
"""
        self.assertEqual(self.answer(code), "0\n0 36\n0 36\n0 36\n")

    def test_diagnostics_time_and_name_the_devices_work_on_every_common_driver(self):
        code = """
block, library, kernel = c_void_p(), c_void_p(), c_void_p()
ptx = b".version 8.0\\n.target sm_80\\n.address_size 64\\n.entry idle() {}"
cudart.cudaMalloc(byref(block), 64); cudart.cudaMemcpy(block, bytes(64), 64, 1)
cudart.cudaLibraryLoadData(byref(library), ptx, None, None, 0, None, None, 0)
cudart.cudaLibraryGetKernel(byref(kernel), library, b"idle")
one = c_uint64(1 << 32 | 1)  # A dim3 is passed as x and y together, and then z.
print(cudart.cudaLaunchKernel(kernel, one, 1, one, 1, None, 0, None), cudart.cudaDeviceSynchronize())
"""
        for version in range(12000, 12070, 10):
            with self.subTest(version), tempfile.NamedTemporaryFile("r") as timeline:
                tools = {f"OPENCUDART_{name}": "1" for name in ("STATS", "LEAKS", "EXPLAIN", "BLAME")}
                tools |= {"OPENCUDART_TIMELINE": timeline.name, "OPENCUDART_DRIVER": dated_driver(version)}
                result = script(code, CUDA_12, **tools)
                self.assertEqual(result.stdout, "0 0\n")
                self.assertRegex(result.stderr, r"\n +1 +[\d.]+ [mnu]?s +64 bytes .* host to device\n")
                self.assertRegex(result.stderr, r"\n +1 +[\d.]+ [mnu]?s .* idle\n")
                self.assertIn("idle", [it["name"] for it in json.load(timeline)["traceEvents"]])

    def test_the_first_semaphore_structures_reach_the_driver_whole(self):
        code = """
from struct import pack
semaphores, rubbish = (c_void_p * 2)(16, 32), 0x55
signals = pack("QQQII" * 2, 1, 2, 3, 4, rubbish, 5, 6, 7, 8, rubbish)
wait = pack("QQQIIII", 1, 2, 3, 9, rubbish, 4, rubbish)
cudart.cudaSignalExternalSemaphoresAsync(semaphores, signals, 2, None)
cudart.cudaWaitExternalSemaphoresAsync_ptsz(semaphores, wait, 1, None)
"""
        self.assertEqual(self.answer(code), "1 2 3 4 clean\n5 6 7 8 clean\n1 2 3 4 clean\ntimeout 9\n")


@unittest.skipUnless(RELEASE >= (13, 2), "the build's toolkit is older than 13.2")
class Cuda13OnANewerDriver(unittest.TestCase):
    """The references show these calls refused, as they are by a driver of 13.0."""

    def answers(self, case):
        result = run(
            BUILD / "compat_tests/runtime_cases",
            case,
            LD_PRELOAD=str(SHARED),
            OPENCUDART_DRIVER=dated_driver(13050),
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        lines = (line for line in result.stdout.splitlines() if " -> " in line)
        return [line.rpartition(" -> ")[2].replace("cudaSuccess", "ok") for line in lines]

    def test_parameters_are_counted(self):
        answers = self.answers("function/a kernel counts its parameters, where the driver does")
        self.assertEqual(answers, ["ok", "4", "ok", "1"])

    def test_a_host_function_gets_its_mode(self):
        answers = self.answers("stream/a host function says how to wait for it, where the driver lets it")
        self.assertEqual(answers, ["ok", "1", "ok", "1", "cudaErrorInvalidValue", "0"])

    def test_copies_take_attributes(self):
        answers = self.answers("copy/one copy takes attributes, where the driver lets it")
        self.assertEqual(answers, ["ok", "ok", "100 101 2 100 4"])

    def test_nodes_are_described_in_the_runtimes_terms(self):
        answers = self.answers("graph/any node gives back its parameters, where the driver does")
        self.assertEqual(answers, ["ok", "0 true 4 1 1 1", "ok", "1 16 1 1 2", "ok", "2 true 4"])

    def test_each_id_comes_from_its_own_function(self):
        answers = self.answers("graph/graphs and nodes have ids, where the driver gives them")
        self.assertEqual(answers[2:], ["ok", "ok", "true", "ok", "3", "ok", "true"])

    @unittest.skipUnless(RELEASE >= (13, 4), "the build's toolkit is older than 13.4")
    def test_what_came_with_13_3_and_13_4(self):
        for case, expected in (
            (
                "capture/a recapture reports a node that differs, where the driver lets it",
                ["ok", "ok", "ok", "1 true true", "cudaErrorInvalidValue"],
            ),
            ("function/a kernel says whether the device may update its node", ["ok", "1"]),
            (
                "function/a kernel has a mode for its shared memory, where the driver keeps one",
                ["ok", "ok", "1"],
            ),
            ("memory/a pointer names its locality domain", ["ok", "3", "ok", "-1", "ok", "-1"]),
            # The stand-in refuses every call of the newer form.
            (
                "graph/a host node may name its context, where the driver lets it",
                ["ok", "cudaErrorNotPermitted"],
            ),
        ):
            with self.subTest(case):
                self.assertEqual(self.answers(case), expected)


class ChoosingToolkits(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def headers(self, version, names=("cuda_runtime_api.h", "crt/host_defines.h", "cuda_profiler_api.h")):
        folder = self.folder / f"CUDA {version}"
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(f"#define CUDART_VERSION  {version}\n")
        return folder

    def configure(self, first, second="", tests="OFF"):
        options = {"TOOLKIT": first, "SECOND_TOOLKIT": second, "BUILD_TESTS": tests}
        flags = (f"-DOPENCUDART_{name}={value}" for name, value in options.items())
        result = run("cmake", "-S", ROOT, "-B", self.folder / "build", "-G", "Ninja", *flags)
        return result.returncode, " ".join((result.stdout + result.stderr).split())

    def test_two_folders_of_headers_give_both_majors(self):
        status, said = self.configure(self.headers(12090), self.headers(13020))
        self.assertEqual(status, 0, said)
        self.assertIn("libcudart.so.12 for CUDA 12.9", said)
        self.assertIn("libcudart.so.13 for CUDA 13.2", said)

    def test_what_cannot_be_served_stops_the_run_with_advice(self):
        for arguments, advice in (
            ([self.folder / "nothing"], "has no cuda_runtime_api.h. `scripts/toolkit"),
            ([self.headers(13010, ["cuda_runtime_api.h"])], "has no crt/host_defines.h"),
            ([self.headers(12080)], "is 12.8, and opencudart is built against 12.9 or 13.x"),
            ([self.headers(13000), self.headers(13020)], "Both toolkits are CUDA 13"),
            ([self.headers(13000), "", "ON"], "The tests need nvcc"),
        ):
            with self.subTest(advice):
                status, said = self.configure(*arguments)
                self.assertEqual(status, 1)
                self.assertIn(advice, said)


class NewInRelease(unittest.TestCase):
    def test_nvidias_own_release_lacks_nothing(self):
        result = run(ROOT / "scripts/new-in-release", BUILD / "compat_tests/nvidia/libcudart.so.13")
        self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_a_hollow_runtime_lacks_all_but_one(self):
        with tempfile.TemporaryDirectory() as build:
            folder = Path(build, "lib/opencudart/13")
            folder.mkdir(parents=True)
            shutil.copy(BUILD / "compat_tests/tests/libcudart.so.13", folder)
            result = run(ROOT / "scripts/new-in-release", SHARED, BUILD_DIR=build)
        self.assertEqual(result.returncode, 1)
        self.assertIn("cudaMalloc", result.stdout.split())
        self.assertNotIn("cudaGetLastError", result.stdout.split())

    def test_anything_else_is_refused_by_name(self):
        for argument, said in ((__file__, "is not a libcudart"), ("11.8", "RELEASE is 12.9")):
            result = run(ROOT / "scripts/new-in-release", argument)
            self.assertEqual(result.returncode, 2)
            self.assertIn(said, result.stderr)
