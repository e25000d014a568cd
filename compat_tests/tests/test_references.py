"""Another release's references are kept as changes to the base's, and must come back exactly."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from compat_tests.runner import references
from compat_tests.runner.cases import Case, Need

CASE = Case("runtime", "chapter/rule", Need.NOTHING, Path())
BASE = ["a -> 1", "b -> 2", "b -> 2", "c -> 3"]


class Changes(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        references.save(self.folder, {CASE: BASE}, "a test")

    def test_each_transcript_comes_back(self):
        for transcript in (
            BASE,
            BASE[1:],
            BASE[::-1],
            ["-1 new", *BASE, "+2 new"],
            [BASE[0], "b -> 9", *BASE[2:]],
        ):
            references.save(self.folder, {CASE: transcript}, "a test", "12.9")
            self.assertEqual(references.load(self.folder, CASE, "12.9"), transcript)
        self.assertEqual(references.load(self.folder, CASE), BASE)

    def test_only_the_differences_are_kept(self):
        references.save(self.folder, {CASE: [*BASE[:3], "c -> 4"]}, "a test", "12.9")
        lines = (self.folder / "12.9/runtime/chapter.txt").read_text().splitlines()
        self.assertEqual(lines[4:], ["-4 c -> 3", "+4 c -> 4"])

    def test_the_base_stands_in_for_nothing_that_was_not_recorded(self):
        self.assertIsNone(references.load(self.folder, CASE, "12.9"))
        references.save(self.folder, {CASE: BASE}, "a test", "12.9")
        references.save(self.folder, {CASE: ["a -> 0", *BASE[1:]]}, "a test")
        self.assertIsNone(references.load(self.folder, CASE, "12.9"))
