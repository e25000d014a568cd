"""A whole program under each engine, with its cache, and with the compiler's library missing."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from test_programs import run

DRIVER = Path(os.environ["CPU_DRIVER"])


class Engines(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_hot(self, **settings):
        """The files that are in the cache afterwards."""
        result = run("hot", XDG_CACHE_HOME=str(self.folder), **settings)
        self.assertEqual((result.stdout, result.stderr, result.returncode), ("right\n", "", 0))
        return {file: file.stat().st_ino for file in self.folder.glob("opencudart/jit/*")}

    def test_by_default_a_hot_kernel_is_compiled(self):
        self.assertTrue(self.run_hot(UNTIL_FILE_IN=str(self.folder / "opencudart/jit")))

    def test_the_interpreter_alone_compiles_nothing(self):
        self.assertFalse(self.run_hot(OPENCUDART_CPU_ENGINE=" Interpreter "))

    def test_a_second_run_uses_the_cache_and_a_third_mends_it(self):
        settings = {"OPENCUDART_CPU_ENGINE": "compiler", "OPENCUDART_CPU_THREADS": "1"}
        first = self.run_hot(**settings)
        self.assertTrue(first)
        self.assertEqual(self.run_hot(**settings), first)
        for file in first:
            file.write_bytes(b"damaged")
        self.run_hot(**settings)
        self.assertNotIn(b"damaged", [file.read_bytes() for file in first])

    def test_without_the_library_kernels_are_interpreted(self):
        self.assertFalse(self.run_hot(OPENCUDART_DRIVER=shutil.copy(DRIVER, self.folder)))


if __name__ == "__main__":
    unittest.main()
