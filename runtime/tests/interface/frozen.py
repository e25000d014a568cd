"""What the tests of the released interface share: the build, the frozen lists, and how one is held to."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILD = Path(os.environ["BUILD_DIR"]).resolve()
COMMAND = BUILD / "bin/opencudart"
LIBRARIES = BUILD / "lib/opencudart"
MAJORS = os.environ["MAJORS"].split()

needs_command = unittest.skipIf(os.environ["HAS_COMMAND"] == "0", "the build has no command")
needs_install = unittest.skipIf(os.environ["HAS_INSTALL"] == "0", "the build has no install rules")


def run(*command, cwd=None, **variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("OPENCUDART_", "LD_LIBRARY_PATH"))
    }
    environment = inherited | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment, timeout=120)


def output(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def released(name):
    """The lines of a frozen list, without its comments."""
    lines = (HERE / "released" / name).read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def scratch_folder(case):
    folder = tempfile.TemporaryDirectory()
    case.addCleanup(folder.cleanup)
    return Path(folder.name).resolve()


class Promise:
    """Two sets of strings: `frozen` is what was released, and `found` is what there is now."""

    frozen: set
    found: set

    def check_none(self, strays, meaning):
        if strays:
            self.fail("\n".join([meaning, *sorted(strays)]))

    def test_nothing_released_is_gone(self):
        self.assertTrue(self.frozen)
        self.check_none(self.frozen - self.found, "these were released, and must stay as they were:")

    def test_all_that_is_public_is_frozen(self):
        self.check_none(
            self.found - self.frozen, f"these are new. If they are meant to be public, freeze them in {HERE}:"
        )
