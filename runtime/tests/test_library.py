"""The built libraries as a user meets them: their symbols, their settings, and linking against them."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
ROOT = Path(__file__).resolve().parents[2]
FOLDER = BUILD / "lib/opencudart/13"
SHARED = FOLDER / "libcudart.so.13"
STATIC = FOLDER / "libcudart_static.a"
EVERY_MAJOR = sorted(BUILD.glob("lib/opencudart/1?/libcudart.so.1?"))
CPU_DRIVER = BUILD / "lib/opencudart/cpu/libcuda.so.1"
SAMPLE = BUILD / "samples/sample_saxpy"


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run(*command, **environment):
    return subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, **environment}, timeout=60
    )


def script(code, library=SHARED, **environment):
    """Runs Python with our library as `cudart`."""
    start = f"from ctypes import *\ncudart = CDLL({str(library)!r})\nnumber = c_int()\n"
    return run(sys.executable, "-c", start + code, **environment)


def exports(library):
    return set(output("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split())


class Symbols(unittest.TestCase):
    def test_exports_are_nvidias_under_the_same_version_node(self):
        copies = [
            *BUILD.glob("compat_tests/nvidia/libcudart.so.*"),
            *BUILD.glob("cuda12/compat_tests/nvidia/libcudart.so.12"),
        ]
        self.assertTrue(copies)
        for nvidias in copies:
            [ours] = (library for library in EVERY_MAJOR if library.name == nvidias.name)
            self.assertEqual(
                exports(ours),
                exports(nvidias)
                | {f"opencudart_{name}@@{ours.name}" for name in ("version", "serve_private_runtimes")},
            )
            self.assertIn(f"soname: [{ours.name}]", output("readelf", "--dynamic", ours))

    def test_only_glibc_is_needed(self):
        for library in (*EVERY_MAJOR, CPU_DRIVER):
            needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", output("readelf", "--dynamic", library)))
            self.assertIn("libc.so.6", needed)
            loaders = {"ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"}
            self.assertLessEqual(needed, {"libc.so.6", "libm.so.6", *loaders})

    def test_the_archive_defines_the_same_names_hidden_and_no_others(self):
        for shared in EVERY_MAJOR:
            rows = [
                line.split()
                for line in output(
                    "readelf", "--symbols", "--wide", shared.with_name(STATIC.name)
                ).splitlines()
            ]
            defined = {
                (row[7], row[5])
                for row in rows
                if len(row) == 8 and row[4] not in ("LOCAL", "Bind") and row[6] != "UND"
            }
            self.assertEqual(
                defined, {(name.split("@")[0], "HIDDEN") for name in exports(shared) if "@" in name}
            )

    def test_the_archive_links_into_a_c_program(self):
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "copy")
            include = f"-I{os.environ['CUDA_INCLUDE']}"
            output("cc", ROOT / "samples/copy.c", include, STATIC, "-ldl", "-lpthread", "-lrt", "-o", program)
            result = run(
                program, OPENCUDART_DRIVER="cpu", LD_LIBRARY_PATH=str(FOLDER), OPENCUDART_TRACE="stderr"
            )
        self.assertEqual(result.stdout, "there and back again\n")
        self.assertIn("cudaMalloc(", result.stderr)

    def test_the_undeclared_exports_leave_an_error_and_touch_nothing(self):
        for name in ("__cudaRegisterHostVar", "__cudaRegisterUnifiedTable", "__cudaGetProcAddress"):
            result = script(
                f"cudart[{name!r}](1, 2, 3); print(cudart.cudaGetLastError())", OPENCUDART_DRIVER="cpu"
            )
            self.assertEqual(result.stdout, "801\n")

    def test_the_version_marks_the_library(self):
        result = script(
            "cudart.opencudart_version.restype = c_char_p; print(cudart.opencudart_version().decode())"
        )
        self.assertRegex(result.stdout, r"^\d+\.\d+\.\d+$")


class ChoosingTheDriver(unittest.TestCase):
    COUNT = "print(cudart.cudaGetDeviceCount(byref(number)), number.value)"

    def test_cpu_is_found_beside_the_library_however_it_is_typed(self):
        for typed in ("cpu", " CPU ", str(CPU_DRIVER)):
            result = script(self.COUNT, OPENCUDART_DRIVER=typed)
            self.assertEqual((result.stdout, result.stderr), ("0 1\n", ""))

    def test_a_choice_that_cannot_be_honoured_is_explained_once(self):
        for path, reason in (("/no/such/driver", "cannot load"), ("libm.so.6", "is not a CUDA driver")):
            result = script(f"{self.COUNT}; {self.COUNT}", OPENCUDART_DRIVER=path)
            self.assertEqual(result.stdout, "35 0\n35 0\n")
            self.assertRegex(result.stderr, f"^opencudart: OPENCUDART_DRIVER: .*{reason}.*\n$")

    def test_a_second_driver_is_refused(self):
        other = BUILD / "runtime/tests/libbare_driver_13000.so"
        result = script(f"CDLL({str(CPU_DRIVER)!r}); {self.COUNT}", OPENCUDART_DRIVER=str(other))
        self.assertEqual(result.stdout, "35 0\n")
        self.assertIn("already loaded another libcuda.so.1", result.stderr)

    def test_an_older_major_version_is_insufficient_but_tells_its_number(self):
        old = str(BUILD / "runtime/tests/libbare_driver_12080.so")
        result = script(f"cudart.cudaDriverGetVersion(byref(number)); {self.COUNT}", OPENCUDART_DRIVER=old)
        self.assertEqual(result.stdout, "35 12080\n")

    def test_a_missing_function_fails_its_callers_alone(self):
        bare = str(BUILD / "runtime/tests/libbare_driver_13000.so")
        code = f"print(cudart.cudaDeviceGetAttribute(byref(number), 1, 0)); {self.COUNT}"
        self.assertEqual(script(code, OPENCUDART_DRIVER=bare).stdout, "36\n0 1\n")

    def test_export_tables_are_the_drivers(self):
        bare = str(BUILD / "runtime/tests/libbare_driver_13000.so")
        code = "table = c_void_p(); print(cudart.cudaGetExportTable(byref(table), 77), table.value)"
        self.assertEqual(script(code, OPENCUDART_DRIVER=bare).stdout, "0 77\n")


class SpeedUps(unittest.TestCase):
    START = """
import os, time
def allocate(size):
    pointer = c_void_p()
    return cudart.cudaMalloc(byref(pointer), c_size_t(size)), pointer
def free_bytes():
    count = c_size_t()
    cudart.cudaMemGetInfo(byref(count), None)
    return count.value
def copy(size):
    cudart.cudaMemcpy(allocate(size)[1], bytes(size), size, 1)
def status(task):
    try: return open(f"/proc/self/task/{task}/status").read()
    except OSError: return ""  # It has just ended.
def workers():
    tasks = map(status, os.listdir("/proc/self/task"))
    ours = (task.splitlines() for task in tasks if "opencudart-copy" in task)
    return [dict(line.split(":\\t", 1) for line in lines) for lines in ours]
"""

    def answer(self, code, **settings):
        result = script(self.START + code, OPENCUDART_DRIVER="cpu", **settings)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_workers_start_at_the_first_large_copy_then_sleep_with_signals_blocked(self):
        # On a busy machine a copy can end before its second worker has started.
        code = """copy(1 << 19); print(len(workers()))
for _ in range(50):
    copy(8 << 20); time.sleep(0.1)
    seen = [(it["State"][0], int(it["SigBlk"], 16) >> 1 & 1) for it in workers()]
    if [state for state, _ in seen] == ["S", "S"]: break
print(seen)"""
        self.assertEqual(self.answer(code, OPENCUDART_COPY_THREADS="2"), "0\n[('S', 1), ('S', 1)]\n")

    def test_idle_workers_end(self):
        code = "copy(8 << 20); print(len(workers()) > 0)\nwhile workers(): time.sleep(0.1)"
        self.assertEqual(self.answer(code, OPENCUDART_COPY_THREADS="2"), "True\n")

    def test_a_program_that_asks_not_to_spin_gets_no_workers(self):
        for yield_or_block in (2, 4):
            code = f"cudart.cudaSetDeviceFlags({yield_or_block}); copy(8 << 20); print(len(workers()))"
            self.assertEqual(self.answer(code, OPENCUDART_COPY_THREADS="2"), "0\n")

    def test_there_are_no_workers_when_turned_off_or_on_one_core(self):
        code = "copy(8 << 20); print(len(workers()))"
        self.assertEqual(self.answer(code, OPENCUDART_COPY_THREADS="0"), "0\n")
        self.assertEqual(
            self.answer("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); " + code), "0\n"
        )

    def test_a_kept_block_counts_as_free_and_gives_way_to_a_large_allocation(self):
        code = (
            "before = free_bytes(); cudart.cudaFree(allocate(512 << 20)[1]); print(free_bytes() == before)\n"
        )
        code += "print(allocate(before - (64 << 20))[0])"
        self.assertEqual(self.answer(code, OPENCUDART_FAST="1"), "True\n0\n")

    def test_only_when_asked_is_a_freed_block_kept(self):
        code = "block = allocate(1 << 20)[1]; cudart.cudaFree(block); print(cudart.cudaMemset(block, 0, 1))"
        self.assertEqual((self.answer(code), self.answer(code, OPENCUDART_FAST=" Yes")), ("1\n", "0\n"))


class Tracing(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name, "my trace.txt")
        self.settings = {"OPENCUDART_DRIVER": "cpu", "OPENCUDART_TRACE": str(self.file)}

    def test_a_line_names_the_arguments_the_result_and_the_duration(self):
        result = run(SAMPLE, **self.settings)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        trace = self.file.read_text()
        self.assertRegex(
            trace,
            r"^\d\d:\d\d:\d\d\.\d{6} \[\d+:\d+\] "
            r"cudaMalloc\(devPtr=0x\w+, size=4194304\) = cudaSuccess \([\d.]+ us\) -> \*devPtr=0x\w+\n",
        )
        self.assertIn(
            "(kernel=saxpy(int, float, float const*, float*), gridDim=4096x1x1, blockDim=256x1x1, ", trace
        )
        self.assertIn("kind=cudaMemcpyDeviceToHost)", trace)

    def test_a_refusal_gives_its_reason_and_a_twin_its_own_name(self):
        script(
            "cudart.cudaSetDevice(7); cudart.cudaStreamQuery_ptsz(None); cudart.cudaStreamQuery(None)",
            **self.settings,
        )
        lines = self.file.read_text().splitlines()
        self.assertRegex(
            lines[0],
            r"\(device=7\) = cudaErrorInvalidDevice .*: there is no device 7: the count is 1 \[lib.*\]$",
        )
        self.assertIn(" cudaStreamQuery_ptsz(stream=null) ", lines[1])
        self.assertIn(" cudaStreamQuery(stream=null) ", lines[2])

    def test_the_programs_text_stays_on_its_line(self):
        script(r"cudart.cudaDeviceGetByPCIBusId(byref(number), b'{}%v\n\x1b\"')", **self.settings)
        [line] = self.file.read_text().splitlines()
        self.assertIn(r'pciBusId="{}%v\x0a\x1b\x22")', line)

    def test_processes_add_to_one_file_and_a_crash_loses_nothing(self):
        for _ in range(2):
            script("import os; cudart.cudaGetDevice(byref(number)); os.kill(os.getpid(), 9)", **self.settings)
        self.assertEqual(self.file.read_text().count("cudaGetDevice("), 2)

    def test_an_unwritable_file_earns_one_warning_and_the_program_runs_on(self):
        result = run(SAMPLE, OPENCUDART_DRIVER="cpu", OPENCUDART_TRACE="/no/such/folder/trace")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(
            result.stderr, "^opencudart: OPENCUDART_TRACE: cannot write /no/such/folder/trace: .*\n$"
        )

    def test_loading_and_registering_do_nothing(self):
        plugin = BUILD / "compat_tests/libcompat_plugin.so"
        look = "print('libcuda.so' in open('/proc/self/maps').read(), len(os.listdir('/proc/self/task')))"
        result = script(f"import os; CDLL({str(plugin)!r}); {look}", **self.settings)
        self.assertEqual((result.stdout, result.stderr), ("False 1\n", ""))
        self.assertFalse(self.file.exists())
