"""What the tests of the exports, the settings and the installation share."""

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


def scratch_folder(case):
    folder = tempfile.TemporaryDirectory()
    case.addCleanup(folder.cleanup)
    return Path(folder.name).resolve()
