"""Includes point down only, as docs/architecture.md draws it."""

import re
import unittest
from pathlib import PurePath

from frozen import ROOT

# Each part, and those directly beneath it. It may include whatever those may.
BENEATH = {
    "base": [],
    "settings": [],
    "include": [],
    "driver_layer": ["base", "settings"],
    "driver_layer/api": ["driver_layer", "include/opencudart/driver"],
    "include/opencudart/driver": [],
    "include/opencudart/driver.hpp": ["include/opencudart/driver"],
    "runtime/core": ["driver_layer"],
    "runtime/registry": ["runtime/core"],
    "runtime/convert": ["runtime/registry"],
    "runtime/memory": ["runtime/convert"],
    "runtime/diagnostics": ["runtime/memory"],
    "runtime/api": ["runtime/diagnostics", "include"],
    "cpu_driver/ptx": ["base", "settings"],
    "cpu_driver/memory": ["base", "settings"],
    "cpu_driver/execute": ["cpu_driver/ptx", "cpu_driver/memory"],
    "cpu_driver/device": ["cpu_driver/execute"],
    "cpu_driver/api": ["cpu_driver/device"],
    "cli": ["runtime/diagnostics", "cpu_driver/ptx"],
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
