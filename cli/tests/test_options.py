"""The command line: each flag sets its variable, and a bad one is named."""

import fcntl
import re

from workbench import COMMAND, HERE, LIBRARIES, Case, asker, execute, opencudart


def variables(*flags, **options):
    result = opencudart("run", *flags, "--", "env", **options)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return dict(re.findall(r"^OPENCUDART_(\w+)=(.*)$", result.stdout, re.MULTILINE))


class Flags(Case):
    def test_without_flags_nothing_is_set(self):
        self.assertEqual(variables(), {})

    def test_each_sets_its_variable(self):
        flags = ["--leaks", "--stats=off", "--trace", "--memory-limit", " 1.5 gb", "--cpu", "--devices=2"]
        self.assertEqual(
            variables(*flags, OPENCUDART_STATS="1"),
            {
                "LEAKS": "1",
                "STATS": "off",
                "TRACE": "stderr",
                "MEMORY_LIMIT": "1.5 gb",
                "DRIVER": "cpu",
                "CPU_DEVICES": "2",
            },
        )

    def test_cpu_is_a_switch_like_the_others(self):
        self.assertEqual(variables("--cpu= Yes"), {"DRIVER": "cpu"})
        self.assertEqual(variables("--cpu=0"), {})
        self.assertEqual(variables("--cpu", "--cpu=off", OPENCUDART_DRIVER="cpu"), {})
        self.assertEqual(variables("--cpu=false", OPENCUDART_DRIVER="/mine"), {"DRIVER": "/mine"})
        self.assertEqual(variables("--cpu=0", "--driver=/mine"), {"DRIVER": "/mine"})

    def test_a_size_needs_no_quotes(self):
        self.assertEqual(variables("--memory-limit", "2", "GiB"), {"MEMORY_LIMIT": "2 GiB"})
        self.check(opencudart("run", "--memory-limit", "2", "echo", "GiB"), "GiB\n")

    def test_given_twice_a_list_grows_and_another_takes_the_last(self):
        flags = [
            "--fail",
            "CUDAMALLOC:2",
            "--fail=cudaLaunchKernel:1:invalidvalue",
            "--copy-threads=1",
            "--copy-threads=2",
        ]
        self.assertEqual(
            variables(*flags), {"FAIL": "CUDAMALLOC:2,cudaLaunchKernel:1:invalidvalue", "COPY_THREADS": "2"}
        )

    def test_the_help_and_the_manual_have_every_setting(self):
        table = (HERE / "../../base/settings/settings.hpp").read_text()
        settings = re.findall(r'"(OPENCUDART_\w+)",\s+"(--[\w-]+)"', table)
        self.assertGreater(len(settings), 10)
        help_text = opencudart("run", "--help").stdout + opencudart("check", "--help").stdout
        manual = "".join((HERE / f"../../docs/reference/{it}.md").read_text() for it in ("settings", "check"))
        for variable, flag in settings:
            self.assertRegex(help_text, rf"\n +{flag}\b")
            self.assertRegex(manual, rf"\n\| `{flag}\b.*`{variable}`")

    def test_the_version(self):
        self.assertRegex(opencudart("--version").stdout, r"^opencudart \d+\.\d+\.\d+\n$")

    def test_a_cpu_flag_without_the_cpu_driver_earns_a_warning(self):
        result = opencudart("run", "--devices", "2", "true")
        self.assertEqual(result.stderr, "opencudart: --devices concerns only the CPU driver: add --cpu\n")

    def test_a_bad_flag_or_value_is_named_and_nothing_runs(self):
        for flags, message in (
            (["--leak"], "--leak"),
            (["-x"], "-x"),
            (["--leaks=maybe"], '--leaks "maybe": expected 1 or 0'),
            (["--memory-limit", "1,5G"], '--memory-limit "1,5G": expected a size'),
            (["--cpu", "--devices", "-1"], '--devices "-1": expected a whole number from 0 to 64'),
            (["--timeline"], "--timeline needs a value: FILE"),
            (["--timeline", "--stats"], "--timeline needs a value"),
            (["--timeline="], "--timeline needs a value"),
            (["--report", " "], '--report " ": expected a path'),
            (["--trace", "calls.txt"], "write --trace=calls.txt"),
            (["--leaks", "1"], "1 is neither a flag"),
            (["--fail", "cudaMalloc:0"], "expected FUNCTION:N"),
            (["--fail", "cudaMaloc:1"], "no function cudaMaloc"),
            (["--fail", "cudaMalloc:1:Oops"], "no error Oops"),
            (["--cuda", "11"], '--cuda "11": this opencudart serves CUDA'),
            (["--cuda", "1\x1b[2J\n3"], r'--cuda "1\?\[2J\?3"'),
            (["--cpu", "--driver", "/x"], "--cpu"),
            (["--cpu=2"], '--cpu "2": expected 1 or 0'),
        ):
            with self.subTest(flags):
                self.check_refused(opencudart("run", *flags, "--", "echo", "ran"), message)

    def test_a_missing_program_or_a_wrong_command_is_bad_usage(self):
        self.check_refused(opencudart("run", "--cpu"), "which program")
        self.check_refused(opencudart("rnu"), "rnu")
        result = opencudart()
        self.assertEqual((result.stdout, result.returncode), ("", 2))
        self.assertIn("doctor", result.stderr)


class Files(Case):
    def test_names_are_made_absolute_and_a_folders_percent_sign_stays_one(self):
        folder = self.folder / "100%pure"
        folder.mkdir()
        flags = [
            "--trace=t%p.txt",
            "--timeline=~/line.json",
            "--report",
            "STDERR",
            "--driver",
            "my/libcuda.so",
        ]
        self.assertEqual(
            variables(*flags, cwd=folder, HOME="/home/me"),
            {
                "TRACE": f"{self.folder}/100%%pure/t%p.txt",
                "TIMELINE": "/home/me/line.json",
                "REPORT": "STDERR",
                "DRIVER": f"{folder}/my/libcuda.so",
            },
        )

    def test_a_word_that_may_not_be_meant_as_a_name_makes_no_file(self):
        for flag in ("--trace=1", "--trace=Off", "--report=stdout"):
            self.assertEqual(opencudart("run", "--cpu", flag, asker(13), cwd=self.folder).returncode, 0)
        for flag in ("--timeline=on", "--trace=2"):
            self.check_refused(opencudart("run", flag, "true", cwd=self.folder), "a path")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertEqual(variables("--trace=./1", cwd=self.folder), {"TRACE": f"{self.folder}/./1"})

    def trace(self):
        command = ["sh", "-c", f"cd / && {asker(13)}"]
        self.check(opencudart("run", "--cpu", "--trace=my calls", *command, cwd=self.folder), "13\n")
        return (self.folder / "my calls").read_text().count("cudaRuntimeGetVersion(")

    def test_a_file_holds_one_run(self):
        self.assertEqual((self.trace(), self.trace()), (1, 1))

    def test_a_file_that_another_rank_has_open_is_added_to(self):
        self.trace()
        with (self.folder / "my calls").open() as held:
            fcntl.flock(held, fcntl.LOCK_SH)
            self.assertEqual(self.trace(), 2)

    def test_nothing_is_emptied_by_a_command_that_fails_nor_the_shells_own_log(self):
        log = self.folder / "log"
        log.write_text("kept")
        opencudart("run", "--report", log, "no-such-program")
        opencudart("run", "--report", log, "--fail", "nothing", "true")
        execute("sh", "-c", f"{COMMAND} run --report /dev/stderr true 2>>{log}")
        self.assertEqual(log.read_text(), "kept")


class LinkFlags(Case):
    def test_they_link_a_program_from_a_folder_with_a_space(self):
        command = self.installed_in("my tools", "13")
        link = f'eval "cc {HERE}/ask_version.c $("$0" flags)" && ./a.out'
        self.check(execute("sh", "-c", link, command, cwd=self.folder), "13\n")

    def test_static_can_be_turned_off(self):
        self.check(opencudart("flags", "--static=0"), opencudart("flags").stdout)

    def test_flags_that_could_not_be_written_are_no_success(self):
        self.check_refused(execute("sh", "-c", '"$0" flags >/dev/full', COMMAND), "cannot write", 125)

    def test_the_version_is_that_of_the_nvcc_on_the_path_or_else_the_newest(self):
        self.check(
            opencudart("flags", "--static", PATH=self.folder),
            f"-L{LIBRARIES}/13 -lcudart_static -ldl -lpthread -lrt\n",
        )
        self.script("nvcc", "#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'")
        self.check_refused(opencudart("flags", PATH=self.folder), "the nvcc on PATH is CUDA 11")
        self.assertIn(f"-L{LIBRARIES}/13 ", opencudart("flags", "--cuda=13", PATH=self.folder).stdout)
