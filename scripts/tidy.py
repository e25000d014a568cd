"""Runs clang-tidy on the changed files, whose NUL-separated names come on standard input.

A header is checked through one source file that includes it.
Arguments: clang-tidy, the build tree, the toolkit.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

HEADERS = (".h", ".hpp", ".cuh", ".inc")
SOURCES = (".c", ".cpp", ".cu")

# Device code mixes threadIdx's unsigned with int by custom, and some of ours tests conversions.
OFF_FOR_DEVICE_CODE = ",".join(
    f"-bugprone-{check}"
    for check in ("narrowing-conversions", "implicit-widening-of-multiplication-result", "signed-char-misuse")
)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@cache
def includers() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in output_of("git", "grep", "-E", '^#include "').splitlines():
        if match := re.match(r'(.+?):#include "(.+)"', line):
            for header in (match[2], f"include/{match[2]}"):
                found.setdefault(header, []).append(match[1])
    return found


def source_for(file: str) -> str | None:
    """The file itself, a header's own source, or else the nearest that includes it."""
    reached = [file]
    for each in reached:
        if each.endswith(SOURCES):
            return each
        users = sorted(includers().get(each, []), key=lambda user: Path(user).stem != Path(each).stem)
        reached += [user for user in users if user not in reached]
    return None


def write_commands(build: Path, folder: Path) -> None:
    """The build's commands, without the compiler's precompiled headers, which clang-tidy cannot read."""
    commands = json.loads((build / "compile_commands.json").read_text())
    for entry in commands:
        entry["command"] = re.sub(
            r" (-Xclang )?-include(-pch)? (-Xclang )?\S+cmake_pch\S+| -fpch-preprocess", "", entry["command"]
        )
    (folder / "compile_commands.json").write_text(json.dumps(commands))


@cache
def headers_of(release: str) -> str:
    return f"{output_of('scripts/toolkit', release).strip()}/include"


def flags_for(source: str, commands: str, toolkit: str) -> list[str]:
    if source.endswith(".cu"):  # clang cannot read nvcc's command lines.
        flags = (
            "-x cuda -std=c++20 --cuda-host-only -fgpu-rdc --cuda-gpu-arch=sm_90 -nocudalib -I . -I include"
        )
        flags += " -Wno-unknown-cuda-version -isystem scripts/clang-cuda -D_CG_CLUSTER_INTRINSICS_AVAILABLE"
        toolkit_flags = [f"--cuda-path={toolkit}", "-isystem", f"{toolkit}/include/cccl"]
        return [f"--checks={OFF_FOR_DEVICE_CODE}", "--", *flags.split(), *toolkit_flags]
    as_built = ["-p", commands, "--extra-arg=-Wno-unknown-warning-option"]
    for folder, release in (("/cuda12/", "12.9"), ("/cuda13_[1-9]/", "13.5")):
        if re.search(folder, source):
            return [*as_built, f"--extra-arg-before=-isystem{headers_of(release)}"]
    return as_built


def main() -> int:
    clang_tidy, build, toolkit = sys.argv[1:]
    changed = [file for file in sys.stdin.read().split("\0") if file.endswith(HEADERS + SOURCES)]
    sources = sorted(filter(None, {source_for(file) for file in changed}))
    print(f"clang-tidy: {len(sources)} files", flush=True)
    with TemporaryDirectory() as commands, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        write_commands(Path(build), Path(commands))
        start = [clang_tidy, "--quiet", "--extra-arg=-fno-caret-diagnostics"]
        runs = [[*start, source, *flags_for(source, commands, toolkit)] for source in sources]
        return int(any(list(pool.map(subprocess.call, runs))))


if __name__ == "__main__":
    raise SystemExit(main())
