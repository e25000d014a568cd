"""An output flag replaces an earlier output of its own kind, and no other file."""

import os
import shutil

from workbench import COMMAND, Case, asker, execute, opencudart

FLAGS = ("--trace", "--report", "--timeline")


class Outputs(Case):
    def write(self, *flags, **variables):
        return opencudart("run", "--cpu", "--stats", *flags, "--", asker(13), cwd=self.folder, **variables)

    def contents(self):
        return {file.name: file.read_bytes() for file in self.folder.iterdir() if file.is_file()}

    def check_untouched(self, message, *flags, **variables):
        before = self.contents()
        self.check_refused(self.write(*flags, **variables), message)
        self.assertEqual(self.contents(), before)

    def test_a_users_file_is_refused_by_any_name(self):
        (self.folder / "data").write_text("1,2,3\n")
        (self.folder / "link").symlink_to("data")
        os.link(self.folder / "data", self.folder / "twin")
        for flag in FLAGS:
            for name in ("data", "link", "./twin"):
                self.check_untouched(f"{flag}: will not write", f"{flag}={name}")
            variable = f"OPENCUDART_{flag[2:].upper()}"
            self.check_untouched(f"{variable}: will not write", **{variable: "data"})

    def test_the_program_survives_a_forgotten_name(self):
        program = shutil.copy(asker(13), self.folder)
        self.check_refused(
            opencudart("run", "--timeline", program, "true"), "is the FILE before the program missing"
        )
        self.assertEqual(list(self.contents().values()), [asker(13).read_bytes()])

    def test_each_kind_replaces_only_its_own(self):
        for flag in FLAGS:
            (self.folder / flag[2:]).touch()
            self.assertEqual([self.write(f"{flag}={flag[2:]}").returncode for _ in range(2)], [0, 0])
            for other in set(FLAGS) - {flag}:
                self.check_untouched("holds something other than", f"{other}={flag[2:]}")

    def test_notes_after_an_earlier_output_make_it_the_users(self):
        for flag in FLAGS:
            self.write(f"{flag}={flag[2:]}")
            with (self.folder / flag[2:]).open("a") as file:
                file.write("my notes\n")
            self.check_untouched("holds something other than", f"{flag}={flag[2:]}")

    def test_one_refusal_spares_the_other_outputs(self):
        self.write("--trace=trace")
        (self.folder / "data").write_text("1,2,3\n")
        self.check_untouched("will not write", "--trace=trace", "--timeline=data")

    def test_two_outputs_cannot_share_a_file(self):
        self.check_untouched("is also the file of --trace", "--trace=both", "--timeline=./both")

    def test_a_log_behind_stdout_is_only_added_to(self):
        log = self.folder / "log"
        for flag, status in (
            ("--trace=/dev/stdout", 0),
            ("--trace=log", 0),
            ("--timeline=/dev/stdout", 2),
            ("--timeline=log", 2),
        ):
            log.write_text("earlier\n")
            result = execute("sh", "-c", f"{COMMAND} run --cpu {flag} {asker(13)} >>log", cwd=self.folder)
            self.assertEqual(result.returncode, status, flag)
            self.assertRegex(
                log.read_text(), "^earlier\n$" if status else "(?s)^earlier\n.*cudaRuntimeGetVersion"
            )
