"""The subcommands and flags of `opencudart`, and the scripts with their arguments."""

import os
import re
import shutil
import unittest

from frozen import (
    COMMAND,
    LIBRARIES,
    MAJORS,
    ROOT,
    Promise,
    needs_command,
    output,
    released,
    run,
    scratch_folder,
)

SCRIPTS = ROOT / "scripts"
WITH_HELP = ("conform", "gpu-check")

# A shell script's arguments, and a pattern in the commands that they must make it run.
SHELL_USES = {
    "bench --benchmark_filter=copy": r"runtime_bench .* --benchmark_filter=copy",
    "bench programs": r"whole_programs\.py \S+/elsewhere",
    "build": r"cmake --build \S+/elsewhere .*--target all",
    "build first second": "--target first second",
    "demo": r"elsewhere/samples/sample_saxpy",
    "fuzz ptx": "fuzz_ptx",
    "fuzz fat_binary": "fuzz_fat_binary",
    "fuzz settings -runs=1": r"settings/fuzzer .* -runs=1",
    "lint": "shellcheck",
    "missing-exports 13.3": r"scripts/toolkit 13\.3",
    "missing-exports their/libcudart.so": "nm .* their/libcudart.so",
    "package": "build-type=Release",
    "package --quick": "build-type=Debug",
    "sanitize address": r"cmake .*elsewhere/sanitize/address .*SANITIZER=address",
    "sanitize thread": r"cmake .*elsewhere/sanitize/thread .*SANITIZER=thread",
    "setup": r"apt-get install .* cmake ",
    "setup another": r"apt-get install .* another",
    "test": r"ctest --test-dir \S+/elsewhere",
    "test-packages -k Wheel": "unittest .* -k Wheel",
    "toolkit 12.9": r"pip install .*elsewhere/toolkits/.*nvidia-cuda-runtime-cu12==12\.9",
    "toolkit --nvcc 13.2": r"pip install .*nvidia-cuda-nvcc==13\.2",
}


def flags_in_help(name, *command):
    """With its name, each flag that the help lists: `conform --jobs VALUE`."""
    text = output(*command, "--help")
    rows = re.findall(r"(?m)^ +(?:-\w, ?)?(--[\w-]+)( ?\[=| [A-Z\d]\S*(?=  | \.\.\.|$))?", text)
    kinds = {"": "", "[": "[=VALUE]"}
    return {f"{name} {flag}{kinds.get(value.strip()[:1], ' VALUE')}" for flag, value in rows}


@needs_command
class Command(Promise, unittest.TestCase):
    """test_settings.py tries the effect of each flag of `run`."""

    def setUp(self):
        self.frozen = released("command.txt")
        self.found = flags_in_help("opencudart", COMMAND)
        listed = re.split("(?i)subcommands:", output(COMMAND, "--help"))[1]
        for name in re.findall(r"(?m)^  (\w+)", listed):
            self.found |= flags_in_help(f"opencudart {name}", COMMAND, name)

    def test_flags_chooses_the_version_and_the_kind(self):
        for major in MAJORS:
            folder = re.escape(str(LIBRARIES / major))
            self.assertRegex(output(COMMAND, "flags", "--cuda", major), rf"^-L'?{folder}.* -lcudart\n")
            self.assertIn(" -lcudart_static ", output(COMMAND, "flags", "--static", f"--cuda={major}"))

    def test_doctor_takes_the_drivers_flags_and_several_programs(self):
        flags = ["--devices", "2", "--cpu-capability", "8.6", "--cpu-threads", "3", "--cpu-trap-nan"]
        report = output(COMMAND, "doctor", "--driver", LIBRARIES / "cpu/libcuda.so.1", *flags, "sh", "true")
        for finding in ("device 1 .* capability 8.6", "CPU_THREADS=3", "CPU_TRAP_NAN=1", "/sh\n", "/true\n"):
            self.assertRegex(report, finding)


class ScriptsWithHelp(Promise, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.frozen = released("scripts.txt")
        cls.found = set().union(*(flags_in_help(name, SCRIPTS / name) for name in WITH_HELP))
        parts = re.search(r"is not one of (.*)", run(SCRIPTS / "gpu-check", "no-such-part").stderr)[1]
        cls.found |= {f"gpu-check {part}" for part in parts.split(", ")}


class ShellScripts(Promise, unittest.TestCase):
    def setUp(self):
        self.frozen, self.found = set(WITH_HELP), set()
        for use in SHELL_USES:
            name, *words = use.split()
            self.frozen |= {name, *(f"{name} {word}" for word in words if re.fullmatch(r"--?[\w-]+", word))}
        for script in self.scripts():
            usage = " ".join(re.findall(rf"(?m)^#   scripts/{script.name} (.*?)(?:  |$)", script.read_text()))
            flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", usage)
            self.found |= {script.name, *(f"{script.name} {flag}" for flag in flags)}

    @staticmethod
    def scripts():
        return [file for file in SCRIPTS.iterdir() if file.is_file() and os.access(file, os.X_OK)]

    def rehearse(self, name, *words):
        """What a script would run. It is alone in a tree, with no tool that could change anything."""
        root = scratch_folder(self)
        for folder in ("scripts", "tools"):
            (root / folder).mkdir()
        for tool in ("dirname", "grep", "nproc", "realpath"):
            (root / "tools" / tool).symlink_to(shutil.which(tool))
        for script in self.scripts():
            stand_in = root / "scripts" / script.name
            stand_in.write_text(f"#!/bin/sh\necho {root}/answer\n")
            stand_in.chmod(0o755)
        shutil.copy(SCRIPTS / name, root / "scripts")

        # Any other command does nothing, and the script goes on.
        idle = ("command_not_found_handle", "set", "micromamba")
        (root / "start").write_text("".join(f"{function}() {{ :; }}\n" for function in idle))
        variables = {"PATH": root / "tools", "BASH_ENV": root / "start", "BUILD_DIR": root / "elsewhere"}
        return run(shutil.which("bash"), "-x", root / "scripts" / name, *words, cwd=root, **variables).stderr

    def test_each_argument_has_its_effect(self):
        for use, effect in SHELL_USES.items():
            with self.subTest(use):
                self.assertRegex(self.rehearse(*use.split()), effect)
