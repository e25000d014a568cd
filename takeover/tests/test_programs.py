"""A program runs on our runtime as it was built. Under NVIDIA's, it would fail on the CPU driver."""

import os
import re
import sys
import unittest

from builds import COMPILERS, SAXPY_SAYS, changed_copy, nvidias, plugin
from workbench import Case, execute, make, opencudart, program_with_static_library, saxpy

STRIP = "-Xlinker=--strip-all"


class Programs(Case):
    def test_however_it_was_linked(self):
        for name, *flags in (
            ("default",),
            ("stripped", STRIP),
            ("collected", STRIP, "-Xlinker=--gc-sections"),
            ("fixed", STRIP, "-Xcompiler=-no-pie"),
            ("unrelaxed", STRIP, "-Xlinker=--no-relax"),
            ("one-segment", STRIP, "-Xlinker=-z,noseparate-code"),
            ("profiled", "-Xcompiler=-pg"),
        ):
            with self.subTest(name):
                self.check(opencudart("run", "--cpu", saxpy(name, *flags), cwd=self.folder), SAXPY_SAYS)

    def test_separate_compilation_and_per_thread_streams(self):
        code = ("-arch=sm_80", "-rdc=true", "--default-stream=per-thread")
        result = opencudart("run", "--cpu", "--trace-filter=launch", saxpy("separate", STRIP, code=code))
        self.assertEqual(result.stdout, SAXPY_SAYS)
        self.assertIn("LaunchKernel_ptsz(", result.stderr)

    def test_without_a_table_of_sections(self):
        def drop_sections(image):
            image[0x28:0x30] = bytes(8)
            image[0x3C:0x40] = bytes(4)

        self.check(
            opencudart("run", "--cpu", changed_copy(saxpy("default"), self.folder, drop_sections)), SAXPY_SAYS
        )

    def test_however_it_is_started(self):
        program = saxpy("stripped", STRIP)
        loader = re.search(r"/\S+/ld-linux\S+", execute("ldd", program).stdout)[0]
        (self.folder / "Makefile").write_text(f"all:\n\t@{program}\n")
        for command in (
            ["nice", program],
            ["sh", "-c", f"cd / && {program}"],
            ["make", "--silent"],
            [sys.executable, "-c", f"import subprocess; subprocess.run('{program}')"],
            [loader, program],
            [program_with_static_library()],
        ):
            with self.subTest(command[0]):
                self.check(opencudart("run", "--cpu", *command, cwd=self.folder), SAXPY_SAYS)

    def test_beside_address_sanitizer(self):
        program = saxpy("sanitized", "-Xcompiler=-fsanitize=address")
        result = opencudart(
            "run", "--cpu", "--leaks", "setarch", "-R", program, ASAN_OPTIONS="detect_leaks=0"
        )
        self.assertEqual((result.stdout, result.returncode), (SAXPY_SAYS, 0), result.stderr)


class Plugins(Case):
    def python(self, code, *libraries, flags=(), **options):
        opening = "import ctypes, _ctypes, os, sys, threading\nfiles = sys.argv[1:]\n"
        return opencudart("run", "--cpu", *flags, sys.executable, "-c", opening + code, *libraries, **options)

    def test_however_it_is_opened(self):
        for mode in ("os.RTLD_LAZY", "os.RTLD_GLOBAL", "os.RTLD_DEEPBIND"):
            with self.subTest(mode):
                self.check(
                    self.python(f"print(ctypes.CDLL(files[0], {mode}).accumulate(5))", plugin("a", STRIP)),
                    "5\n",
                )

    def test_from_a_file_that_is_only_in_memory(self):
        code = """
file = os.memfd_create("plugin")
os.write(file, open(files[0], "rb").read())
print(ctypes.CDLL(f"/proc/self/fd/{file}").accumulate(5))"""
        self.check(self.python(code, plugin("b")), "5\n")

    def test_only_memory_changes_and_no_page_is_writable_and_executable(self):
        library = plugin("b")
        before = library.read_bytes()
        code = "ctypes.CDLL(files[0]).accumulate(1); print(open('/proc/self/maps').read())"
        maps = [line.split() for line in self.python(code, library).stdout.splitlines() if line]
        self.assertEqual([fields for fields in maps if fields[1].startswith("rwx")], [])
        self.assertGreater(sum(fields[1] == "r-xp" and fields[-1] == str(library) for fields in maps), 1)
        self.assertEqual(library.read_bytes(), before)

    def test_each_file_has_its_own_last_error(self):
        code = """
a, b = map(ctypes.CDLL, files)
shared = ctypes.CDLL("libcudart.so.13")
a.set_device(9)
print(b.last_error(), shared.cudaGetLastError(), a.last_error(), a.last_error())
shared.cudaSetDevice(9)
a.describe_channel()
print(shared.cudaPeekAtLastError(), a.last_error(), shared.cudaGetLastError())
thread = threading.Thread(target=lambda: (b.set_device(9), a.device(), print(b.last_error())))
thread.start(), thread.join()
print(b.last_error())"""
        self.check(self.python(code, plugin("a", STRIP), plugin("b")), "0 0 101 0\n101 0 101\n101\n0\n")

    def test_they_share_the_current_context_and_each_has_its_own_device_without_one(self):
        code = """
a, b = map(ctypes.CDLL, files)
a.set_device(1)
print(b.device())
ctypes.CDLL("libcuda.so.1").cuCtxSetCurrent(None)
print(a.device(), b.device())"""
        self.check(self.python(code, plugin("a", STRIP), plugin("b"), flags=["--devices=2"]), "1\n1 0\n")

    def test_a_file_that_is_loaded_again_starts_afresh(self):
        code = """
kept = ctypes.CDLL(files[1])
for turn in range(1, 51):
    again = ctypes.CDLL(files[0])
    assert (again.last_error(), again.accumulate(2), kept.accumulate(1)) == (0, 2, turn)
    again.set_device(9)
    _ctypes.dlclose(again._handle)
    assert files[0] not in open("/proc/self/maps").read()"""
        self.check(self.python(code, plugin("a", STRIP), plugin("b")), "")

    @unittest.skipUnless(len(COMPILERS) == 2, "the build has one toolkit")
    def test_both_major_versions_in_one_process_with_one_account(self):
        code = """
for library in map(ctypes.CDLL, files):
    print(library.accumulate(3), library.version() == library.header_version(), library.version() // 1000)"""
        libraries = [plugin("a", STRIP), plugin("twelve", STRIP, nvcc=COMPILERS[1])]
        for choice in ([], ["--cuda=12"], ["--cuda=13"]):
            with self.subTest(choice):
                result = self.python(code, *libraries, flags=["--stats", *choice])
                self.assertEqual(result.stdout, "3 True 13\n3 True 12\n")
                self.assertEqual(result.stderr.count("statistics"), 1)
                self.assertRegex(result.stderr, r"\n +2 .* \(anonymous namespace\)::add\(int\)\n")

    def test_nvidias_shared_runtime_by_its_full_path_is_ours(self):
        code = """
theirs, ours = ctypes.CDLL(files[0]), ctypes.CDLL("libcudart.so.13")
print(theirs.cudaFree(None), theirs.cudaSetDevice(9), ours.cudaGetLastError())"""
        self.check(self.python(code, nvidias("libcudart.so.13")), "0 101 101\n")

    def test_a_driver_by_its_full_path_is_the_cpu_driver(self):
        other = make("libcuda.so.580.65.06", "cc", "-shared", "-xc", os.devnull)
        self.check(self.python("print(ctypes.CDLL(files[0]).cuInit(0))", other), "0\n")

    def test_dlopen_still_searches_the_path_of_its_caller(self):
        source = self.folder / "opener.c"
        source.write_text(
            '#include <dlfcn.h>\nint main(void) { return dlopen("libb.so", RTLD_NOW) ? 0 : 1; }'
        )
        opener = make("opener", "cc", source, "-ldl", f"-Wl,-rpath,{plugin('b').parent}")
        self.check(opencudart("run", "--cpu", opener), "")
