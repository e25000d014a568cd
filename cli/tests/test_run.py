"""opencudart run: the program stays itself, and its calls come to us."""

import os
import shutil
import signal
import sys
import unittest

from workbench import (
    COMMAND,
    LIBRARIES,
    MAJORS,
    STAND_IN_ANSWERS,
    Case,
    asker,
    dynamic_saxpy,
    execute,
    opencudart,
    our_static_saxpy,
    stand_in,
)

SAXPY_SAYS = "4 * 10 + 2 = 42 in 1048576 of 1048576 elements\n"
needs_both = unittest.skipUnless(MAJORS == [12, 13], "this build serves one major version")


def runtimes(*majors):
    names = [
        *(f"{major}/libcudart.so" for major in majors),
        "libopencudart_preload.so",
        "libopencudart_takeover.so",
    ]
    return ":".join(str(LIBRARIES / name) for name in names)


class TheProgramIsItself(Case):
    def test_arguments_arrive_untouched_with_or_without_the_dashes(self):
        words = ["--trace", "", "a b", "[1,2]", "++", "{}", "%%", "--", "-h", "run", "$HOME", "--cpu=x"]
        for dashes in ([], ["--"]):
            result = opencudart("run", "--copy-threads", "1", *dashes, "printf", r"%s\n", *words)
            self.check(result, "".join(f"{word}\n" for word in words))

    def test_the_streams_and_the_status_are_its_own(self):
        result = opencudart("run", "sh", "-c", "cat; echo bad >&2; exit 42", stdin="typed")
        self.assertEqual((result.stdout, result.stderr, result.returncode), ("typed", "bad\n", 42))

    def test_asking_python_for_its_packages_takes_none_of_the_input(self):
        self.check(opencudart("run", sys.executable, "-", stdin="print('read')"), "read\n")

    def test_it_keeps_the_process_and_dies_of_its_own_signal(self):
        result = opencudart("run", "sh", "-c", "echo $PPID; kill -USR1 $$")
        self.check(result, f"{os.getpid()}\n", -signal.SIGUSR1)

    def test_it_inherits_the_same_signal_state_and_files(self):
        look = "grep -E 'Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd"
        start = ["env", "--ignore-signal=HUP", "--block-signal=USR2"]
        self.check(
            execute(*start, COMMAND, "run", "sh", "-c", look), execute(*start, "sh", "-c", look).stdout
        )

    def test_the_users_libraries_stay_first_but_for_another_runtime(self):
        theirs = f"libm.so.6 {stand_in(13)}"
        result = opencudart("run", "--cuda=13", "printenv", "LD_PRELOAD", LD_PRELOAD=theirs)
        self.check(result, f"libm.so.6:{runtimes(13)}:{stand_in(13)}\n")
        result = opencudart("run", "--cuda=13", "printenv", "LD_LIBRARY_PATH", LD_LIBRARY_PATH="/mine")
        self.check(result, f"{LIBRARIES}/13:/mine\n")

    def test_an_empty_search_path_does_not_become_the_current_folder(self):
        result = opencudart("run", "--cuda=13", "printenv", "LD_LIBRARY_PATH", LD_LIBRARY_PATH="")
        self.check(result, f"{LIBRARIES}/13\n")

    def test_what_cannot_be_run_gets_the_shells_status(self):
        (self.folder / "data").touch()
        self.script("orphan", "#!/no/such/interpreter\n")
        for name, message, status in (
            ("no-such-program", "cannot run no-such-program: No such file", 127),
            ("orphan", r"write \./orphan", 127),
            ("./orphan", "its interpreter is not", 127),
            ("./data", "Permission denied", 126),
        ):
            self.check_refused(opencudart("run", name, cwd=self.folder), message, status)


class ItsCallsComeToUs(Case):
    def test_a_kernel_runs_on_the_cpu_driver(self):
        for program in (dynamic_saxpy(), our_static_saxpy()):
            self.check(opencudart("run", "--cpu", program), SAXPY_SAYS)

    def test_we_win_over_an_rpath(self):
        self.check(execute(asker(13)), STAND_IN_ANSWERS)
        self.check(opencudart("run", asker(13)), "13\n")

    def test_by_path_look_up_and_through_scripts_and_wrappers(self):
        script = self.script("no-first-line", f"cd / && {asker(13)}")
        path = f"{asker(13).parent}:{os.environ['PATH']}"
        for command in ([asker(13).name], [script], ["env", "nice", asker(13)], [COMMAND, "run", asker(13)]):
            self.check(opencudart("run", *command, PATH=path), "13\n")

    def test_libraries_opened_by_name_are_ours_and_loaded_once(self):
        code = """from ctypes import CDLL, byref, c_int
short, full, count = CDLL("libcudart.so"), CDLL("libcudart.so.13"), c_int()
print(short._handle == full._handle, hasattr(full, "opencudart_version"))
driver = CDLL("libcuda.so.1")
print(full.cudaGetDeviceCount(byref(count)), driver.cuDeviceGetCount(byref(count)), count.value)"""
        theirs = stand_in(13).parent
        result = opencudart("run", "--cpu", "--devices=3", sys.executable, "-c", code, LD_LIBRARY_PATH=theirs)
        self.check(result, "True True\n0 0 3\n")

    def test_a_program_with_the_address_sanitizer_starts(self):
        self.check(opencudart("run", asker(13, "-fsanitize=address")), "13\n")

    def test_the_tree_can_be_moved_anywhere_and_linked_to(self):
        for name in ("plain", "my tools", "12:30", "a;b", "$5"):
            link = self.folder / "link"
            link.unlink(missing_ok=True)
            link.symlink_to(self.installed_in(name))
            self.check(execute(link, "run", asker(13), TMPDIR=self.folder), "13\n")
            self.check(execute(link, "run", "--cpu", dynamic_saxpy(), TMPDIR=self.folder), SAXPY_SAYS)

    def test_the_link_to_such_a_tree_is_never_put_where_others_can_write(self):
        shared = self.folder / f"opencudart-{os.geteuid()}"
        shared.mkdir()
        shared.chmod(0o777)
        result = execute(self.installed_in("my tools"), "run", "true", TMPDIR=self.folder)
        self.check_refused(result, "set TMPDIR", 125)

    def test_a_command_parted_from_its_libraries_says_so(self):
        self.check_refused(
            execute(self.installed_in("a", "cpu"), "run", "true"), "there is no runtime in", 125
        )
        result = execute(self.installed_in("b", "13"), "run", "--cpu", "true")
        self.check_refused(result, "the CPU driver is not at", 125)


class WhatCannotBeReached(Case):
    def test_a_setuid_program_is_told_of(self):
        result = opencudart("run", self.setuid_copy(asker(13)))
        self.assertRegex(result.stderr, "^opencudart: .* runs with raised privileges")
        self.check_refused(
            opencudart("run", "--cpu", self.folder / asker(13).name), "raised privileges.* --cpu", 125
        )

    def test_a_version_that_is_not_served_is_told_of_and_runs_on_its_own_runtime(self):
        only_13 = self.installed_in("a", "13")
        for library in LIBRARIES.glob("libopencudart_*.so"):
            shutil.copy(library, self.folder / "a/lib/opencudart")
        for command, major, advice in ((COMMAND, 11, "Rebuild it"), (only_13, 12, "12's headers")):
            result = execute(command, "run", asker(major))
            self.assertEqual(result.stdout, STAND_IN_ANSWERS)
            self.assertRegex(
                result.stderr, f"^opencudart: .* stays NVIDIA's CUDA {major} runtime: .*{advice}.*\n$"
            )


@needs_both
class TheMajorVersion(Case):
    def test_each_program_gets_the_one_that_it_links(self):
        for major in MAJORS:
            self.check(opencudart("run", asker(major)), f"{major}\n")

    def test_a_script_may_start_programs_of_both(self):
        self.check(opencudart("run", "sh", "-c", f"{asker(12)}; {asker(13)}"), "12\n13\n")

    def test_python_gets_those_of_its_packages(self):
        wheel_12 = ("nvidia/cuda_runtime/lib/libcudart.so.12", stand_in(12))
        wheel_13 = ("nvidia/cu13/lib/libcudart.so.13", stand_in(13))
        code = "import os; print(os.environ['LD_PRELOAD'])"
        for files, majors in (
            ([wheel_12], [12]),
            ([wheel_13], [13]),
            ([wheel_12, wheel_13], [13, 12]),
            ([("torch/lib/libcudart-9335f6a2.so.12", stand_in(12))], [12]),
            ([("../../libcudart.so.12", stand_in(12))], [12]),
            ([], [13, 12]),
        ):
            self.check(opencudart("run", self.python_with(*files), "-c", code), runtimes(*majors) + "\n")

    def test_so_does_a_python_script(self):
        python = self.python_with(("nvidia/cuda_runtime/lib/libcudart.so.12", stand_in(12)))
        code = "import ctypes; n = ctypes.c_int()\n"
        code += "ctypes.CDLL('libcudart.so').cudaRuntimeGetVersion(ctypes.byref(n)); print(n.value // 1000)"
        for first_line in (python, "/usr/bin/env -S python -u"):
            script = self.script("torchrun", f"#!{first_line}\n{code}")
            self.check(opencudart("run", script, PATH=f"{python.parent}:{os.environ['PATH']}"), "12\n")

    def test_the_flag_overrides_it_however_it_is_typed(self):
        for typed in ("12", " 12.9 ", "cu128", "CUDA 12"):
            self.check(opencudart("run", "--cuda", typed, "printenv", "LD_PRELOAD"), runtimes(12) + "\n")
        result = opencudart("run", "--cuda", "13", asker(12))
        self.assertEqual(result.stdout, STAND_IN_ANSWERS)
        self.assertIn("needs CUDA 12, so it will not use the runtime that --cuda 13 chooses", result.stderr)
