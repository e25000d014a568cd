"""A file that cannot be taken over is left whole and told of, and the doctor knows beforehand."""

import random
import re
import shutil
import sys
import unittest

from builds import SAXPY_SAYS, changed_copy, nvidias, plugin, unknown_archive, unknown_saxpy
from workbench import LIBRARIES, NVCC, Case, execute, make, opencudart, saxpy, saxpy_object

STRIP = "-Xlinker=--strip-all"
USE = "import ctypes, sys; print('opening', flush=True); ctypes.CDLL(sys.argv[1]).device()"


class Obstacles(Case):
    def check_left(self, file, reason, *command, stdout=""):
        """It is told of once and runs on, or stops the run if that needs our runtime."""
        command = command or [file]
        message = f"{file} keeps NVIDIA's CUDA 13 runtime: .*{reason}"
        said = opencudart("run", *command)
        self.assertRegex(said.stderr, f"^opencudart: {message}")
        self.assertEqual((said.stderr.count("keeps NVIDIA's"), said.returncode == 125), (1, False))
        for flag, name in (("--cpu", "--cpu"), ("--fail=cudaMalloc:1", "--fail")):
            stopped = opencudart("run", flag, *command)
            self.assertEqual((stopped.stdout, stopped.returncode), (stdout, 125))
            self.assertRegex(stopped.stderr, f"^opencudart: {name} cannot hold, since {message}.*\n$")
        self.assertRegex(
            opencudart("doctor", "--cpu", file).stdout, f"(?s)opencudart run will stop.*{reason}"
        )

    def test_an_unknown_release_is_taken_over_by_its_symbols(self):
        self.check(opencudart("run", "--cpu", unknown_saxpy()), SAXPY_SAYS)
        self.assertIn("by its symbols", opencudart("doctor", "--cpu", unknown_saxpy()).stdout)

    def test_not_with_one_of_them_missing(self):
        thinned = self.folder / "thinned"
        execute("objcopy", "--strip-symbol=cudaMemset", unknown_saxpy(), thinned)
        self.check_left(thinned, "no release that opencudart knows")

    def test_a_programs_own_function_of_a_like_name_stays_its_own(self):
        source = self.folder / "own.c"
        source.write_text(
            "int cudaCheck(void) { return 7; }\nint cudaFree(void*);\n"
            "int main(void) { return cudaFree(0) + cudaCheck(); }"
        )
        program = make("own", "cc", source, unknown_archive(), "-ldl", "-lpthread", "-lrt")
        self.check(opencudart("run", "--cpu", program), "", status=7)

    def test_stripped_it_is_left_until_the_user_adds_it(self):
        program = unknown_saxpy(STRIP)
        self.check_left(program, "no release that opencudart knows.* add-release")
        record = self.folder / "opencudart/releases/13.0.1.txt"
        for version in ("13.0.1", " V13.0.1"):
            self.check(
                opencudart("add-release", version, unknown_archive(), XDG_DATA_HOME=self.folder),
                f"{record}\n",
            )
        self.check(opencudart("run", "--cpu", program, XDG_DATA_HOME=self.folder), SAXPY_SAYS)

    def test_adding_replaces_no_record_and_refuses_what_is_no_release(self):
        into = f"--into={self.folder}"
        self.check(opencudart("add-release", "13.0", unknown_archive(), into), f"{self.folder}/13.0.txt\n")
        self.check(
            opencudart("add-release", "13.0", nvidias("libcudart_static.a"), into),
            f"{self.folder}/13.0-2.txt\n",
        )
        for version, archive, message in (
            ("newest", unknown_archive(), "expected a release"),
            ("12.5", unknown_archive(), "of CUDA 13, not of 12.5"),
            ("13.0", LIBRARIES / "13/libcudart_static.a", "not NVIDIA's"),
            ("13.0", nvidias("libcudart.so.13"), "not NVIDIA's"),
            ("13.0", self.folder / "absent", "No such file"),
        ):
            self.check_refused(opencudart("add-release", version, archive, into), message)

    def test_a_newer_release_is_taken_only_if_the_run_needs_it_and_stops_at_a_new_function(self):
        source = self.folder / "newer.c"
        source.write_text(
            "#include <stdio.h>\nint cudaFree(void*), cudaFuture(void);\n"
            "int main(int count, char** words) {\n"
            'printf("%d\\n", cudaFree(0)); return count > 1 && cudaFuture(); }'
        )
        program = make("newer", "cc", source, unknown_archive("cudaFuture"), "-ldl", "-lpthread", "-lrt")
        self.assertIn("newer than this opencudart, which lacks cudaFuture", opencudart("run", program).stderr)
        self.check(opencudart("run", "--cpu", program), "0\n")
        result = opencudart("run", "--cpu", program, "call")
        self.assertEqual((result.stdout, result.returncode), ("0\n", 125))
        self.assertIn("has called cudaFuture", result.stderr)

    def test_one_of_nvidias_archives_inside(self):
        source = self.folder / "blas.c"
        source.write_text(
            "int cudaGetExportTable(void*, const void*);\n"
            'int start(void* table) { return cudaGetExportTable(table, "cublas"); }'
        )
        self.check_left(
            saxpy("with-blas", STRIP, source), "libcublas, which needs that runtime's private tables"
        )

    def test_static_cufft_is_taken_over_and_told_of_only_with_no_gpu(self):
        source = self.folder / "fft.cpp"
        source.write_text(
            "#include <dlfcn.h>\n"
            '[[gnu::used, gnu::section(".lrodata")]] const char type_name[] = "N5cufft4PlanE";\n'
            'void* driver = dlopen("libcuda.so.1", RTLD_LAZY);'
        )
        program = saxpy("with-fft", STRIP, source)
        self.assertNotIn("opencudart:", opencudart("run", program).stderr)
        result = opencudart("run", "--cpu", program)
        self.assertEqual(result.stdout, SAXPY_SAYS)
        self.assertRegex(result.stderr, f"^opencudart: {program} holds NVIDIA's cuFFT.* -lcufft.\n$")
        self.assertIn("it holds NVIDIA's cuFFT", opencudart("doctor", "--cpu", program).stdout)

    def test_a_call_that_no_header_declares(self):
        source = self.folder / "private.c"
        source.write_text(
            "int __cudaGetProcAddress(void);\nint start(void) { return __cudaGetProcAddress(); }"
        )
        self.check_left(saxpy("with-private", STRIP, source), "__cudaGetProcAddress, which is private")

    def test_nvidias_own_library_keeps_its_runtime_and_is_told_of_only_if_it_is_used_with_no_gpu(self):
        library = plugin("nppc", "-Xlinker=-soname=libnppc.so.13")
        self.check(
            opencudart("run", "--cpu", sys.executable, "-c", f"import ctypes; ctypes.CDLL('{library}')"), ""
        )
        self.assertEqual(opencudart("run", sys.executable, "-c", USE, library).stderr, "")
        result = opencudart("run", "--cpu", sys.executable, "-c", USE, library)
        self.assertRegex(result.stderr, f"^opencudart: {library} needs a GPU")

    def test_a_library_that_starts_unseen(self):
        library = plugin("unseen", "-Xlinker=-init=header_version")
        self.check_left(library, "__gmon_start__", sys.executable, "-c", USE, library, stdout="opening\n")

    def test_a_fully_static_program(self):
        program = make("static", "c++", "-static", saxpy_object("-arch=sm_80"), nvidias("libcudart_static.a"))
        self.check_left(program, "fully static")

    def test_a_process_that_may_not_change_code(self):
        forbid = """import ctypes, os, sys
if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0): sys.exit(77)
os.execv(sys.argv[1], sys.argv[1:])"""
        result = opencudart("run", "--cpu", sys.executable, "-c", forbid, saxpy("default"))
        if result.returncode == 77:
            self.skipTest("the kernel has no PR_SET_MDWE")
        self.check_refused(result, "its code cannot be changed in memory", 125)

    @unittest.skipUnless(shutil.which("gdb"), "there is no gdb")
    def test_a_breakpoint_that_would_spoil_a_jump(self):
        def debug(*commands):
            steps = [f"--eval-command={command}" for command in commands]
            return opencudart("run", "--cpu", "gdb", "--batch", "--nx", *steps, saxpy("default"))

        self.assertIn("its cudaMalloc has been changed in memory", debug("break cudaMalloc", "run").stderr)
        later = debug("start", "break cudaMalloc", "continue", "delete", "continue").stdout
        self.assertRegex(later, f"(?s)Breakpoint 2.* in cudaMalloc .*{re.escape(SAXPY_SAYS)}")

    def test_the_doctor_looks_at_pythons_packages(self):
        python = self.python_with(
            ("nvidia/cu13/lib/libcudart.so.13", nvidias("libcudart.so.13")),
            ("warp/bin/warp.so", unknown_saxpy(STRIP)),
        )
        self.assertRegex(
            opencudart("doctor", "--cpu", python).stdout,
            r"(?s)libcudart.so.13\n +takeover .* by its symbols.*warp.so.*run will stop",
        )

    def test_the_flag_turns_it_off(self):
        self.assertNotIn(
            "opencudart",
            opencudart("run", "--no-takeover", "--trace-filter=cudaMalloc", saxpy("default")).stderr,
        )
        self.check_refused(opencudart("run", "--cpu", "--no-takeover", saxpy("default")), "turned off", 125)

    def test_the_advice_to_link_the_shared_runtime_works(self):
        self.assertIn("nvcc -cudart shared", opencudart("run", unknown_saxpy(STRIP)).stderr)
        program = make(
            "advised", NVCC, saxpy_object("-arch=sm_80"), "-arch=sm_80", "-cudart", "shared", STRIP
        )
        self.check(opencudart("run", "--cpu", program), SAXPY_SAYS)


class DamagedFiles(Case):
    def test_one_that_is_cut_short(self):
        def cut(image):
            del image[len(image) // 2 :]

        program = changed_copy(saxpy("default"), self.folder, cut)
        self.check_refused(opencudart("run", "--cpu", program), "damaged, or has been cut short", 126)
        self.assertIn("damaged, or has been cut short", opencudart("doctor", "--cpu", program).stdout)

    def test_one_whose_tables_are_damaged_runs_or_is_refused(self):
        sections = execute("readelf", "-SW", unknown_saxpy()).stdout
        symbols = int(
            sections.partition(".symtab")[2].split()[2], 16
        )  # The tables that the loader ignores follow.
        statuses = set()
        for seed in range(16):
            chance = random.Random(seed)

            def damage(image, chance=chance):
                start = chance.choice([symbols, len(image) - 2048])
                for _ in range(chance.choice([1, 30, 1000])):
                    image[chance.randrange(start, len(image))] = chance.randrange(256)

            with self.subTest(seed):
                result = opencudart("run", "--cpu", changed_copy(unknown_saxpy(), self.folder, damage))
                statuses.add(result.returncode)
                if result.returncode == 0:
                    self.check(result, SAXPY_SAYS)
                else:
                    self.check_refused(result, "--cpu cannot hold", 125)
        self.assertEqual(statuses, {0, 125})
