"""Includes point down only, as docs/internals/architecture.md draws it."""

import re
import unittest
from pathlib import Path, PurePath

ROOT = Path(__file__).resolve().parents[2]

# Each part, and those directly beneath it. It may include whatever those may.
DRAWING = (ROOT / "docs/internals/architecture.md").read_text()
BENEATH = {"base": [], "include": []} | {
    part: below.split(" & ") for part, below in re.findall(r"(?m)^ +(\S+) --> (.+)", DRAWING)
}
SOURCES = (".c", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".inc")
NOT_THE_PRODUCT = {"tests", "benchmarks", "samples"}
TOP_FOLDERS = {part.partition("/")[0] for part in BENEATH}


def part_of(file):
    """The innermost part that holds the file, or None."""
    if NOT_THE_PRODUCT.isdisjoint(file.parts):
        return max((part for part in BENEATH if file.is_relative_to(part)), key=len, default=None)
    return None


def reach_of(part):
    return {part}.union(*map(reach_of, BENEATH[part]))


def includes_of(file):
    """Those of the project's own files, from its root."""
    for name in re.findall(r'(?m)^\s*#\s*include\s*["<](.+?)[">]', (ROOT / file).read_text()):
        for folder in ((ROOT / file).parent, ROOT, ROOT / "include"):
            if (folder / name).is_file():
                yield PurePath((folder / name).resolve().relative_to(ROOT))
                break


class Layers(unittest.TestCase):
    def setUp(self):
        files = (file.relative_to(ROOT) for top in TOP_FOLDERS for file in (ROOT / top).rglob("*"))
        self.files = [it for it in files if it.suffix in SOURCES and NOT_THE_PRODUCT.isdisjoint(it.parts)]

    def test_every_file_is_in_a_part_and_every_part_has_files(self):
        self.assertEqual([str(file) for file in self.files if part_of(file) is None], [])
        self.assertEqual(set(map(part_of, self.files)), set(BENEATH))

    def test_includes_point_down(self):
        includes = [(file, other) for file in filter(part_of, self.files) for other in includes_of(file)]
        self.assertGreater(len(includes), len(self.files))
        upward = [
            f"{file}: {other}" for file, other in includes if part_of(other) not in reach_of(part_of(file))
        ]
        self.assertEqual(upward, [])

    def test_every_arrow_is_used(self):
        used = {(part_of(file), part_of(other)) for file in self.files for other in includes_of(file)}
        drawn = {(part, below) for part, parts in BENEATH.items() for below in parts}
        self.assertEqual(drawn - used, set())

    def test_only_one_folder_names_the_processor(self):
        sign = re.compile(
            r"_mm\d*_|intrin\.h|__builtin_(ia32|cpu)|gnu::target|EM_X86|__(x86_|aarch)64__|alignas\(64"
        )
        found = {str(file.parent) for file in self.files if sign.search((ROOT / file).read_text())}
        self.assertEqual(found, {"base/arch"})
