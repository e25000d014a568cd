"""Programs of the Driver API under each diagnostic, on the CPU driver."""

import collections
import functools
import json
import os
import re
import sys
import unittest
from pathlib import Path

from workbench import LIBRARIES, Case, dynamic_saxpy, execute, make, opencudart

HERE = Path(__file__).resolve().parent
INCLUDE = Path(os.environ["CUDA_INCLUDE"])
SOURCE = HERE / "driver_program.c"
OPENING = """import sys, uuid
from ctypes import *
cu, rt = CDLL("libcuda.so.1"), CDLL("libcudart.so.13")
block, function, free, total = c_void_p(), c_void_p(), c_size_t(), c_size_t()
rt.cudaFree(None)
"""


@functools.cache
def program(name="driver", *flags):
    return make(name, "cc", "-g", SOURCE, f"-I{INCLUDE}", f"-L{LIBRARIES}/cpu", "-lcuda", *flags)


def place(mark):
    [number] = (n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {mark}"))
    return f"driver_program.c:{number}"


def run(flags, *command):
    return opencudart("run", "--cpu", *flags.split(), *command)


def headlines(result):
    return re.findall(r"(?m)^opencudart\[\d+\]: (.*)", result.stderr)


def traced(result):
    return re.findall(r"(?m)^\S+ \[\d+:\d+\] (\w+)\(", result.stderr)


class LinkedPrograms(Case):
    def test_trace(self):
        result = run("--trace", program())
        self.assertEqual(
            (result.stdout, traced(result)[:4]),
            ("42\n", ["cuInit", "cuDevicePrimaryCtxRetain", "cuCtxSetCurrent", "cuMemAlloc_v2"]),
        )
        self.assertRegex(
            result.stderr,
            r"cuMemAlloc_v2\(dptr=0x\w+, bytesize=1048576\) = CUDA_SUCCESS \(.* us\) -> \*dptr=0x\w+\n",
        )

    def test_per_thread_forms(self):
        result = run(
            "--trace-filter=memcpy,launch", program("per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM")
        )
        self.assertEqual(traced(result), ["cuLaunchKernel_ptsz", "cuMemcpyDtoH_v2_ptds"])

    def test_statistics_and_timeline(self):
        for context in ("primary", "own-context"):
            file = self.folder / "timeline.json"
            result = run(f"--stats --timeline={file}", program(), context)
            self.assertRegex(
                result.stderr,
                r"(?s) 1 [^\n]* 4 bytes [^\n]* device to host\n.* 1 [^\n]* 0  store\n.*1 MiB  device 0",
            )
            work = [
                event for event in json.loads(file.read_text())["traceEvents"] if event.get("cat") == "device"
            ]
            self.assertEqual([event["name"] for event in work], ["store", "device to host"])
            self.assertEqual(work[0]["args"]["grid"], "2x1x1")

    def test_leaks_end_with_their_context(self):
        result = run("--leaks-exit-code=3", program(), "leak")
        self.assertEqual(
            (headlines(result), result.returncode),
            (["never released: 1 MiB in 1 device allocation, 1 module"], 3),
        )
        self.assertIn(f"from cuMemAlloc at {place('allocation')}", result.stderr)
        for context in ("primary", "own-context"):
            self.assertEqual(headlines(run("--leaks", program(), context)), ["no leaks"])

    def test_explanations(self):
        launch, copy, free = headlines(run("--explain", program(), "mistakes"))
        self.assertEqual(
            launch,
            "cuLaunchKernel failed with CUDA_ERROR_INVALID_VALUE: "
            f"block of 2048 threads exceeds 1024 for store, at {place('launch')}",
        )
        self.assertIn("64 bytes at dstDevice overrun its allocation of 16 bytes", copy)
        self.assertIn("the device allocation given as dptr has been released", free)

    def test_blame(self):
        [headline] = headlines(run("--blame", program(), "fault"))
        self.assertRegex(
            headline, f"store<<<2, 1>>> faulted with CUDA_ERROR_ILLEGAL_ADDRESS.* at {place('launch')}"
        )

    def test_injected_failures(self):
        for rule, error in (
            ("cuMemAlloc:1", "OUT_OF_MEMORY"),
            ("CUMEMALLOC_v2:1:cuda_error_not_permitted", "NOT_PERMITTED"),
        ):
            result = run(f"--fail={rule}", program())
            self.assertEqual(result.stdout, "failed: cuMemAlloc(&block, mib)\n")
            self.assertIn(f"failing call 1 of cuMemAlloc with CUDA_ERROR_{error}", result.stderr)

    def test_the_limit_counts_physical_memory_while_it_is_held_or_mapped(self):
        result = run("--memory-limit=10MiB --leaks", program(), "map")
        self.assertEqual((result.stdout, headlines(result)), ("2 2/10 6/10 10/10 ", ["no leaks"]))

    def test_nothing_stands_before_the_driver_without_a_diagnostic(self):
        for flags, is_there in (
            ("", False),
            ("--fast --no-queue --trace=off --leaks=0", False),
            ("--stats", True),
            ("--fast", True),
        ):
            self.assertEqual("interposer" in run(flags, "cat", "/proc/self/maps").stdout, is_there)

    def test_every_function_of_the_toolkit_is_there_in_each_form(self):
        text = "".join(file.read_text() for file in INCLUDE.glob("cuda*Typedefs.h"))
        text = re.sub(r"(?s)#if defined\(__CUDA_API_VERSION_INTERNAL\).*?#endif", "", text)
        typed = collections.Counter(re.findall(r"\* ?PFN_(cu(?!WGL)[A-Z]\w+?)_v\d+(_pt..)?\)", text))
        exports = execute(
            "nm", "--dynamic", "--defined-only", LIBRARIES / "libopencudart_interposer.so"
        ).stdout
        ours = collections.Counter(re.findall(r"(?m) (cu\w+?)(?:_v\d)?(_pt..)?$", exports))
        self.assertGreater(typed.total(), 500)
        self.assertEqual(typed - ours, {})

    @unittest.skipUnless((INCLUDE / "nvtx3").exists(), "the toolkit has no NVTX")
    def test_nvtx_ranges(self):
        file = self.folder / "timeline.json"
        annotated = make("annotated", "cc", HERE / "annotated.c", f"-I{INCLUDE}", "-ldl")
        self.check(run(f"--timeline={file}", annotated), "0 1 0 1 0 0 -1\n")
        events = [it for it in json.loads(file.read_text())["traceEvents"] if it["ph"] != "M"]
        self.assertEqual("".join(event["ph"] for event in events), "BBbbEeiEe")
        self.assertEqual([event["name"] for event in events[:4]], ['step "1"\n', "étape", "iterate", "load"])
        self.assertEqual(
            [(events[n]["cat"], events[n]["id2"]) for n in (2, 3)],
            [("solver", events[5]["id2"]), ("NVTX", events[8]["id2"])],
        )


class BesideTheRuntime(Case):
    def python(self, flags, code, *arguments):
        return run(flags, sys.executable, self.script("train.py", OPENING + code), *arguments)

    def test_the_runtimes_own_calls_are_not_counted_again(self):
        result = run("--trace --memory-limit=8MiB", dynamic_saxpy())
        self.assertEqual(
            (result.returncode, [name for name in traced(result) if "cuda" not in name]), (0, [])
        )

    def test_every_way_to_find_a_function_leads_through_us(self):
        code = """
call = lambda: CFUNCTYPE(c_int, c_void_p, c_size_t)(function.value)(byref(block), 8)
CDLL(sys.argv[1]).cuMemAlloc_v2(byref(block), 8)
CDLL(None).cuMemAlloc_v2(byref(block), 8)
cu.cuGetProcAddress_v2(b"cuGetProcAddress", byref(function), 12000, 0, None)
find = CFUNCTYPE(c_int, c_char_p, c_void_p, c_int, c_size_t, c_void_p)(function.value)
find(b"cuMemAlloc", byref(function), 12000, 0, None)
call()
rt.cudaGetDriverEntryPointByVersion(b"cuMemAlloc", byref(function), 12000, 0, None)
call()
for flags in (1, 2):
    cu.cuGetProcAddress_v2(b"cuMemAllocAsync", byref(function), 12000, flags, None)
    CFUNCTYPE(c_int, c_void_p, c_size_t, c_void_p)(function.value)(byref(block), 8, None)
print(hasattr(cu, "cuNoSuchFunction"), hasattr(CDLL("libm.so.6"), "cuInit"))"""
        result = self.python("--trace-filter=cuMemAlloc*", code, LIBRARIES / "cpu/libcuda.so.1")
        self.assertEqual(result.stdout, "False False\n")
        self.assertEqual(traced(result), ["cuMemAlloc_v2"] * 4 + ["cuMemAllocAsync", "cuMemAllocAsync_ptsz"])

    def test_a_library_that_prefers_its_own_dependencies(self):
        for binding in ("now", "lazy"):
            library = program(f"lib{binding}.so", "-shared", "-fPIC", f"-Wl,-z,{binding}")
            code = "import os; CDLL(sys.argv[1], os.RTLD_DEEPBIND).main(0, None)"
            self.assertEqual(traced(self.python("--trace-filter=launch", code, library)), ["cuLaunchKernel"])

    def test_a_library_that_keeps_the_drivers_functions_in_variables_of_their_names(self):
        library = make("libloader.so", "cc", "-shared", "-fPIC", HERE / "variables.c", "-ldl")
        code = "import ctypes, os, sys; print(ctypes.CDLL(sys.argv[1], int(sys.argv[2])).start())"
        for mode in (os.RTLD_LOCAL, os.RTLD_DEEPBIND):
            result = opencudart(
                "run", "--trace", sys.executable, "-c", code, library, mode, LD_LIBRARY_PATH=LIBRARIES / "cpu"
            )
            self.assertEqual((result.stdout, traced(result)), ("0\n", ["cuInit"]))
            self.check(run("", sys.executable, "-c", code, library, mode), "0\n")

    def test_one_limit_for_both_apis_and_for_nvml(self):
        nvml = make(
            "libnvidia-ml.so.1",
            "cc",
            "-shared",
            "-fPIC",
            HERE / "stand_in_nvml.c",
            "-Wl,-soname=libnvidia-ml.so.1",
        )
        code = """
size = 3 << 20
print(rt.cudaMalloc(byref(block), size), cu.cuMemAlloc_v2(byref(function), size), cu.cuMemFree_v2(block))
print(cu.cuMemAlloc_v2(byref(block), size), rt.cudaMalloc(byref(function), size))
cu.cuDeviceTotalMem_v2(byref(total), 0), rt.cudaMemGetInfo(byref(free), None)
print(free.value >> 20, total.value >> 20)
raw, figures = create_string_buffer(16), (c_ulonglong * 5)()
cu.cuDeviceGetUuid_v2(raw, 0)
for name in ("nvmlDeviceGetMemoryInfo", "nvmlDeviceGetMemoryInfo_v2"):
    CDLL(sys.argv[1])[name](f"GPU-{uuid.UUID(bytes=raw.raw)}".encode(), figures)
    print([figure >> 20 for figure in figures])"""
        # With --cpu, our own NVML would take this one's place.
        command = (sys.executable, self.script("train.py", OPENING + code), nvml)
        result = opencudart("run", "--memory-limit=4MiB", *command, LD_LIBRARY_PATH=LIBRARIES / "cpu")
        self.check(result, "0 2 0\n0 2\n1 4\n[4, 1, 3, 0, 0]\n[4, 4, 0, 1, 3]\n")

    def test_calls_name_their_library_and_nvidias_leaks_are_not_the_programs(self):
        for name, status, said in (
            (
                "libcublas.so",
                0,
                "no leaks\n  not counted, since libcublas.so holds them: 1 MiB in 1 device allocation",
            ),
            ("libmine.so", 3, "never released: 1 MiB"),
        ):
            library = program(name, "-shared", "-fPIC")
            code = "CDLL(sys.argv[1]).main(2, (c_char_p * 2)(None, b'leak'))"
            result = self.python("--leaks-exit-code=3 --stats --trace", code, library)
            self.assertEqual(result.returncode, status)
            self.assertIn(said, result.stderr)
            self.assertIn(f" cuLaunchKernel [{name}]\n", result.stderr)
            self.assertRegex(result.stderr, rf"cuLaunchKernel\(.* \[{name}\]\n")
        self.assertIn(f"from cuMemAlloc at {place('allocation')}, from train.py:6\n", result.stderr)

    def test_reports_give_pythons_file_and_line(self):
        code = """def étape():
    rt.cudaMalloc(byref(block), 16)
    cu.cuMemFree_v2(c_void_p(8))
import threading
threading.Thread(target=étape).start()"""
        result = self.python("--explain --leaks", code)
        self.assertRegex(headlines(result)[0], "^cuMemFree failed .* at train.py:8$")
        self.assertRegex(
            result.stderr,
            rf"from cudaMalloc at train.py:7\n(.*\n)*    in étape at {self.folder}/train.py:7\n$",
        )
