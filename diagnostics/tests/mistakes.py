"""Runs the faulty program through `opencudart run` on the CPU driver."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
COMMAND = BUILD / "bin/opencudart"
PROGRAMS = BUILD / "diagnostics/tests"
SOURCE = Path(__file__).with_name("mistakes.cu").read_text().splitlines()
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENCUDART_")}


def place(mark):
    (number,) = (n for n, line in enumerate(SOURCE, 1) if line.endswith(f"// {mark}"))
    return f"mistakes.cu:{number}"


def command(flags, mistake, *arguments, build="debug"):
    return [COMMAND, "run", "--cpu", *flags, "--", PROGRAMS / f"mistakes_{build}", mistake, *arguments]


def execute(words, **variables):
    return subprocess.run(
        words, env={**ENVIRONMENT, **variables}, capture_output=True, text=True, timeout=120
    )


def run(flags, mistake, *arguments, build="debug"):
    return execute(
        command(flags.split() if isinstance(flags, str) else flags, mistake, *arguments, build=build)
    )


def run_with_variables(mistake, **variables):
    return execute([PROGRAMS / "mistakes_debug", mistake], OPENCUDART_DRIVER="cpu", **variables)


def headlines(result):
    return re.findall(r"^opencudart\[\d+\]: (.*)", result.stderr, flags=re.MULTILINE)


class InAFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="my files ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
