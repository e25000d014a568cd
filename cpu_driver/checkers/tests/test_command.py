"""The flags of `opencudart check`."""

import json
import shutil
import unittest

from scenes import CLEAN, HERE, OBSERVED, OTHER_KINDS, RACES, kinds_in, marked
from workbench import Case, opencudart

RACY = (RACES, "missing barrier", "wrong")
TWO_PROGRAMS = ("sh", "-c", f"'{RACES}' 'missing barrier' wrong; '{OTHER_KINDS}' 'overrun: local' wrong; :")


class Status(Case):
    def test_findings_decide_it(self):
        self.assertEqual(opencudart("check", "--exit-code", "42", *RACY).returncode, 42)
        self.assertEqual(opencudart("check", "--exit-code", "0", *RACY).returncode, 0)

    def test_without_findings_it_is_the_programs(self):
        self.assertEqual(opencudart("check", "sh", "-c", "exit 7").returncode, 7)

    def test_work_that_nobody_waits_for_is_checked(self):
        for scene in ("exit at once", "reset at once"):
            self.assertEqual(kinds_in(opencudart("check", OBSERVED, scene)), {"race"})

    def test_children_are_summed_up_together(self):
        result = opencudart("check", "sh", "-c", f"for n in 1 2; do '{RACES}' 'missing barrier' wrong; done")
        self.assertRegex(result.stderr, r"opencudart: 1 finding\n  race +128 times")
        self.assertEqual(result.returncode, 1)


class Filters(Case):
    def test_kinds_as_people_type_them(self):
        for kinds in ("race", " RACES ", "!overrun", "sync, Race", "all,!Overruns,!leak"):
            with self.subTest(kinds):
                self.assertEqual(kinds_in(opencudart("check", "--kinds", kinds, *TWO_PROGRAMS)), {"race"})
        self.check_refused(opencudart("check", "--kinds", "rase", *RACY), "rase")

    def test_kernels(self):
        for kernels, kinds in (("reverse", {"race"}), ("!rev*", {"overrun"}), ("other", set())):
            with self.subTest(kernels):
                self.assertEqual(kinds_in(opencudart("check", "--kernels", kernels, *TWO_PROGRAMS)), kinds)

    def test_suppressions(self):
        file = self.folder / "known"
        for text, kinds in (
            ("# Known\n\nrace: reverse\n", {"overrun"}),
            (f" Race : {marked('reverse reads')}\r\n*: two_*\n", set()),
            ("overrun: reverse\n", {"race", "overrun"}),
        ):
            with self.subTest(text):
                file.write_text(text)
                result = opencudart("check", "--suppressions", file, *TWO_PROGRAMS)
                self.assertEqual((kinds_in(result), result.returncode), (kinds, 1 if kinds else 0))
        file.write_text("rase: reverse\n")
        self.check_refused(opencudart("check", "--suppressions", file, *RACY), "line 1")


class Outputs(Case):
    def test_reports_obey_their_flag(self):
        for words in (["check"], ["run", "--cpu"]):
            result = opencudart(*words, "--report", self.folder / "report", *RACY)
            self.assertNotIn("shared memory", result.stderr)
            self.assertEqual((self.folder / "report").read_text().count("race in shared memory"), 1)

    def test_sarif_has_lines_from_the_current_folder(self):
        sarif = self.folder / "out.sarif"
        opencudart("check", "--sarif", sarif, *RACY, cwd=HERE)
        [result] = json.loads(sarif.read_text())["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual((result["ruleId"], result["occurrenceCount"]), ("race", 64))
        self.assertEqual(
            f"{place['artifactLocation']['uri']}:{place['region']['startLine']}", marked("reverse writes")
        )
        self.assertEqual(opencudart("check", "--sarif", sarif, RACES, "bytes").stderr, CLEAN)
        self.assertEqual(json.loads(sarif.read_text())["runs"][0]["results"], [])

    def test_another_file_is_not_replaced(self):
        data = self.script("data", "precious")
        for flag in ("--sarif", "--coverage"):
            self.check_refused(opencudart("check", flag, data, *RACY), "data")
        self.assertEqual(data.read_text(), "precious")

    @unittest.skipUnless(shutil.which("gdb"), "there is no gdb")
    def test_a_debugger_stops_at_a_finding_and_reads_device_memory(self):
        commands = self.script(
            "commands", "run\nprint/x *(int*)((char*)last_allocation + 0x100000000000)@2\n"
        )
        scene = (OTHER_KINDS, "uninitialised: address", "wrong")
        result = opencudart("check", "gdb", "-nx", "-batch", "-x", commands, "--args", *scene)
        self.assertRegex(result.stdout, r"(?s)SIGTRAP.*\$1 = \{0xcdcdcdcd, 0xcdcdcdcd\}")
        self.assertIn("uninitialised value in kernel gather", result.stderr)
