"""The docs' examples give the output that they show, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*/*.md")]
VARYING = re.compile(r"0x[0-9a-f]+|\[[\d:]+\]|^[\d:.]{15}|[\d.]+ us")


def examples_in(page):
    """Each command of a console block, with the lines that are shown after it."""
    for block in re.findall(r"(?s)```console\n(.*?)```", (ROOT / f"{page}.md").read_text()):
        for example in re.split(r"(?m)^\$ ", block)[1:]:
            command, *shown = example.splitlines()
            yield command, shown


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(unittest.TestCase):
    def test_the_guide(self):
        folders = [
            Path(os.environ["BUILD_DIR"]) / "bin",
            Path(os.environ["CUDACXX"]).parent,
            os.environ["PATH"],
        ]
        environment = {**os.environ, "PATH": ":".join(map(str, folders))}
        guide = [
            f"docs/guide/{page}" for page in ("running", "debugging", "checking", "testing", "profiling")
        ]
        examples = [it for page in ("README", *guide) for it in examples_in(page)]
        self.assertGreater(len(examples), 10)
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(ROOT / "samples/guide", folder, dirs_exist_ok=True)
            for command, shown in examples:
                run = subprocess.run(
                    ["sh", "-c", f"exec 2>&1; {command}"],
                    cwd=folder,
                    env=environment,
                    capture_output=True,
                    text=True,
                )
                printed = [VARYING.sub("?", line) for line in run.stdout.splitlines()]
                for line in shown:
                    self.assertIn(VARYING.sub("?", line), printed, command)

    def test_links(self):
        broken = []
        for page in PAGES:
            prose = re.sub(r"(?s)```.*?```", "", page.read_text())
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors_in(target)):
                    broken.append(f"{page.name}: {path}#{anchor}")
        self.assertEqual(broken, [])
