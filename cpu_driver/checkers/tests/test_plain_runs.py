"""What `opencudart run --cpu` does for tests of kernels."""

import re
import shutil
import signal
import subprocess
import unittest

from scenes import OBSERVED, OTHER_KINDS, RACES, lines_like, marked, scenes_of
from workbench import COMMAND, Case, execute, opencudart


def run(*words):
    return opencudart("run", "--cpu", *words)


class Notices(Case):
    def test_a_race_between_warps_is_told_once_and_changes_no_status(self):
        result = run(RACES, "missing barrier", "wrong")
        self.assertEqual((result.stderr.count("race in shared memory"), result.returncode), (1, 0))
        self.assertIn("`opencudart check` looks for more", result.stderr)

    def test_correct_kernels_get_none(self):
        for scene in scenes_of(RACES):
            with self.subTest(scene):
                self.check(run(RACES, scene), "")

    def test_fresh_memory_is_not_zeros_at_any_size_or_when_it_is_used_again(self):
        self.check(run(OBSERVED, "fresh"), "0 zeros\n")

    def test_an_interrupted_kernel_shows_its_threads(self):
        command = [COMMAND, "run", "--cpu", OBSERVED, "stuck"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as stuck:
            self.assertEqual(stuck.stdout.readline(), "started\n")
            stuck.terminate()
            report = stuck.stderr.read()
        self.assertEqual(stuck.returncode, -signal.SIGTERM)
        self.assertIn("opencudart: interrupted in kernel spin(", report)
        self.assertIn(marked("spin"), report)

    def test_the_ir_has_names_types_and_orders(self):
        listing = run("--cpu-print-ir", RACES, "no release").stderr
        self.assertRegex(
            listing, lines_like("    r*:b32 = load * [bytes=4 acquire device polled]  ; PTX line *")
        )
        self.assertRegex(listing, lines_like("    store *, 1 [bytes=4 release device]  ; PTX line *"))


class Seeds(Case):
    def test_each_gives_an_order_of_its_own_every_time(self):
        for scene in ("warps", "blocks", "streams"):
            with self.subTest(scene):
                orders = [run(f"--seed={seed}", OBSERVED, scene).stdout for seed in (1, 2, 3, 1, 2, 3)]
                self.assertEqual(orders[:3], orders[3:])
                self.assertEqual(len(set(orders)), 3)
                self.assertEqual(sorted(map(int, orders[0].split())), list(range(16)))


class Coverage(Case):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "kernels.info"
        twice = f"for n in 1 2; do '{RACES}' 'missing barrier' & done; '{OTHER_KINDS}' 'sync: mask'; wait"
        self.check(run("--coverage", self.file, "sh", "-c", twice), "")

    def test_processes_add_up_and_idle_kernels_are_listed(self):
        [record] = (it for it in self.file.read_text().split("end_of_record") if "/races.cu\n" in it)
        line = int(marked("reverse writes").partition(":")[2])
        self.assertIn(f"\nDA:{line},128\n", record)
        self.assertEqual(sorted(re.findall(rf"BRDA:{line + 1},\d+,\d+,(\d+)", record)), ["0", "128"])
        self.assertRegex(record, r"FNDA:128,_Z7reverse")
        self.assertRegex(record, r"FNDA:0,_Z10reuse_slot")
        self.assertIn("/other_kinds.cu\n", self.file.read_text())

    @unittest.skipUnless(shutil.which("genhtml"), "there is no genhtml")
    def test_genhtml_shows_it(self):
        result = execute(
            "genhtml", "--branch-coverage", "--output-directory", self.folder / "html", self.file
        )
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        self.assertEqual(len(list(self.folder.rglob("races.cu.gcov.html"))), 1)
