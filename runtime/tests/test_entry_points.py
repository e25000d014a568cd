"""cudaGetDriverEntryPoint asks the driver for the release that its caller brought."""

import shutil
import tempfile
import unittest
from pathlib import Path

from test_library import BUILD, EVERY_MAJOR, script
from test_restricted_devices import RESTRICTED_DRIVER

ASKER = BUILD / "runtime/tests/libasks_release.so"  # Its RUNPATH is $ORIGIN/lib.


class CallersRelease(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def toolkit(self, major, minor):
        """A folder with the asker, and a runtime whose file's name gives its release."""
        root = self.folder / f"toolkit {major}.{minor}"
        (root / "lib").mkdir(parents=True)
        (root / f"lib/libcudart.so.{major}.{minor}.105").touch()
        (root / f"lib/libcudart.so.{major}").symlink_to(f"libcudart.so.{major}.{minor}.105")
        return shutil.copy(ASKER, root)

    def wheel(self, major, minor):
        """The same, where only the header gives it."""
        root = self.folder / f"wheel {major}.{minor}"
        for name in ("lib", "include"):
            (root / name).mkdir(parents=True)
        shutil.copy(BUILD / "runtime/tests/libbare_driver_13000.so", root / f"lib/libcudart.so.{major}")
        (root / "include/cuda_runtime_api.h").write_text(f"#define CUDART_VERSION  {major}0{minor}0\n")
        return shutil.copy(ASKER, root)

    def each_major(self):
        return [(library, int(library.suffix[1:])) for library in EVERY_MAJOR]

    def answers(self, library, code, **environment):
        start = f"CDLL({str(library)!r}, RTLD_GLOBAL)\n"
        result = script(
            start + code,
            library,
            OPENCUDART_DRIVER=RESTRICTED_DRIVER,
            **{"LD_LIBRARY_PATH": ""} | environment,
        )
        self.assertEqual(result.stderr, "")
        return [int(word) for word in result.stdout.split()]

    def test_each_library_gets_the_release_on_its_own_path(self):
        for library, major in self.each_major():
            askers = [self.toolkit(major, 1), self.wheel(major, 4)]
            code = f"print(*(CDLL(it).ask(twin) for twin in (0, 1) for it in {askers}))"
            self.assertEqual(self.answers(library, code), [major * 1000 + 10, major * 1000 + 40] * 2)

    def test_the_library_path_comes_first_and_ours_is_passed_over(self):
        for library, major in self.each_major():
            path = f"{library.parent}:{Path(self.toolkit(major, 3)).parent}/lib"
            code = f"print(CDLL({self.toolkit(major, 1)!r}).ask(0))"
            self.assertEqual(self.answers(library, code, LD_LIBRARY_PATH=path), [major * 1000 + 30])

    def test_a_runtime_that_was_opened_by_its_path_comes_before_those(self):
        for library, major in self.each_major():
            opened = f"{Path(self.wheel(major, 2)).parent}/lib/libcudart.so.{major}"
            code = f"CDLL({opened!r}); print(CDLL({self.toolkit(major, 1)!r}).ask(0))"
            self.assertEqual(self.answers(library, code), [major * 1000 + 20])

    def test_a_newer_compiler_counts_for_its_own_library_alone(self):
        for library, major in self.each_major():
            code = f"built, other = CDLL({self.toolkit(major, 1)!r}), CDLL({self.wheel(major, 1)!r})\n"
            code += f"built.register_ptx({major - 4}, 3); print(built.ask(0), other.ask(0))"
            self.assertEqual(self.answers(library, code), [major * 1000 + 30, major * 1000 + 10])

    def test_a_library_that_takes_anothers_place_inherits_nothing(self):
        for library, major in self.each_major():
            code = f"import _ctypes\nfor path in {[self.toolkit(major, 1), self.toolkit(major, 2)]}:\n"
            code += "  asker = CDLL(path); print(asker.ask(0)); _ctypes.dlclose(asker._handle)"
            self.assertEqual(self.answers(library, code), [major * 1000 + 10, major * 1000 + 20])
