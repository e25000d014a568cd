"""Includes point down only, as docs/internals/architecture.md draws it."""

import re
import unittest
from pathlib import Path, PurePath

ROOT = Path(__file__).resolve().parents[2]

# Each part, and those directly beneath it. It may include whatever those may.
BENEATH = {
    "base": [],
    "include": [],
    "driver_layer/loader": ["base"],
    "driver_layer/cpp": ["driver_layer/loader", "include"],
    "diagnostics/events": ["driver_layer/loader"],
    "diagnostics/output": ["diagnostics/events"],
    "diagnostics/ledger": ["diagnostics/events"],
    "diagnostics/tools": ["diagnostics/ledger", "diagnostics/output"],
    "diagnostics": ["diagnostics/tools"],
    "runtime/core": ["driver_layer/loader"],
    "runtime/registry": ["runtime/core"],
    "runtime/convert": ["runtime/registry"],
    "runtime/memory": ["runtime/convert"],
    "runtime/describe": ["runtime/convert", "diagnostics"],
    "runtime/api": ["runtime/describe", "runtime/memory", "include"],
    "cpu_driver/ptx": ["base"],
    "cpu_driver/storage": ["base"],
    "cpu_driver/interpreter": ["cpu_driver/ptx", "cpu_driver/storage"],
    "cpu_driver": [
        "cpu_driver/interpreter"
    ],  # The folders of the driver's objects, which refer to one another.
    "cpu_driver/api": ["cpu_driver"],
    "cli": ["driver_layer/loader"],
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
        sign = re.compile(r"_mm\d*_|intrin\.h|__builtin_(ia32|cpu)|gnu::target|EM_X86|__x86_64__|alignas\(64")
        found = {str(file.parent) for file in self.files if sign.search((ROOT / file).read_text())}
        self.assertEqual(found, {"base/arch"})
