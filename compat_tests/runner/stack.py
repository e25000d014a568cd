"""A runtime with a driver under it, and how to make a process load exactly those."""

import argparse
import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from .cases import Case, Need, Run, execute

ROOT = Path(__file__).resolve().parents[2]
DRIVER_NAME = "libcuda.so.1"


@dataclass(frozen=True)
class Build:
    """A build tree, and the toolkit that it was configured with."""

    folder: Path

    @property
    def release(self) -> str:
        """Its toolkit's, such as 13.0."""
        return (self.folder / "compat_tests/release.txt").read_text().strip()

    @property
    def major(self) -> str:
        return self.release.split(".")[0]

    @property
    def runtime_name(self) -> str:
        return f"libcudart.so.{self.major}"

    @property
    def runtime(self) -> Path:
        return self.folder / "lib/opencudart" / self.major / self.runtime_name

    @property
    def command(self) -> Path:
        """A second toolkit's tree has none, and lies inside the one that has."""
        own = self.folder / "bin/opencudart"
        return own if own.exists() else self.folder.parent / "bin/opencudart"

    @property
    def cpu_driver(self) -> Path:
        return self.folder / "lib/opencudart/cpu" / DRIVER_NAME

    @property
    def nvidia_runtime(self) -> Path:
        return self.folder / "compat_tests/nvidia" / self.runtime_name

    @property
    def stub_driver(self) -> Path:
        return self.folder / "compat_tests/nvidia/libcuda.so"


def release_name(text: str) -> str:
    """Reads --cuda."""
    if not (match := re.fullmatch(r"(?:cuda)?\s*(1[23](?:\.\d+)?)(?:\.\d+|\.x)?", text.strip().lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a CUDA version such as 12, 12.9, 13.0 or 13.2")
    return match[1]


def choose_build(folder: Path, cuda: str | None) -> Build:
    """The tree, or its second toolkit's, whose cases are for that major version or release."""
    trees = (tree.resolve() for tree in (folder, *sorted(folder.glob("cuda1[23]"))))
    builds = [Build(tree) for tree in trees if (tree / "compat_tests/release.txt").exists()]
    if not builds:
        raise SystemExit(f"{folder} has no cases; has scripts/build run?")
    for build in builds:
        if cuda in (None, build.major, build.release):
            return build
    raise SystemExit(
        f"{folder} has cases for CUDA {' and '.join(build.release for build in builds)}, not {cuda}. "
        "docs/reference/conformance.md says how to build them; name that folder in --build."
    )


class Stack:
    """Puts links to the chosen libraries first on the loader's path.

    No driver means the system's. No runtime means the statically linked cases in the folder `linked`:
    "static" has our library inside, and the others have NVIDIA's, for the command to take over.
    """

    def __init__(
        self, build: Build, runtime: Path | None, driver: Path | None = None, linked: str = "static"
    ) -> None:
        self.linked = linked
        self._launcher: list[str | Path] = []
        self.runtime = runtime
        self.driver = driver
        self._answering = runtime
        if runtime is None and linked != "static":
            self._launcher = [build.command, "run", "--"]
            self._answering = build.command.parents[1] / build.runtime.relative_to(build.folder)
        self._links = TemporaryDirectory(prefix="conform-")
        for name, target in ((build.runtime_name, runtime), (DRIVER_NAME, driver)):
            if target is not None:
                Path(self._links.name, name).symlink_to(target.resolve())
        if driver == build.cpu_driver:  # Our cuBLAS and its like stand beside it.
            for library in set(driver.parent.glob("lib*.so*")) - {driver}:
                Path(self._links.name, library.name).symlink_to(library.resolve())

    @property
    def environment(self) -> dict[str, str]:
        inherited = os.environ.get("LD_LIBRARY_PATH")
        return {
            "LD_LIBRARY_PATH": f"{self._links.name}:{inherited}" if inherited else self._links.name,
            "OPENCUDART_DRIVER": "",
        }

    def run(self, case: Case, seconds: float, more: Mapping[str, str]) -> Run:
        if self.runtime is None:
            case = replace(case, binary=case.binary.parent / self.linked / case.binary.name)
        devices = "2" if case.need is Need.TWO_DEVICES else "1"
        run = execute(
            [*self._launcher, case.binary, case.name],
            {**self.environment, **more, "OPENCUDART_CPU_DEVICES": devices},
            seconds,
        )
        transcript = [line for line in run.transcript if line]
        return replace(run, transcript=transcript, trouble=run.trouble or self._impostor(case, run))

    def _impostor(self, case: Case, run: Run) -> str:
        """Proves who answered: a case that passes on some other copy of a library proves nothing."""
        if not run.loaded:
            return "the case did not say which libraries it loaded"
        for path in run.loaded:
            chosen = self.driver if path.name.startswith("libcuda.") else self._answering or case.binary
            if chosen is not None and not path.samefile(chosen):
                return f"{path} answered instead of {chosen}"
        return ""


def gpu_count() -> int:
    """How many devices the system's driver has. Asked in a child, so that this process holds no GPU."""
    probe = subprocess.run([sys.executable, "-m", __name__], capture_output=True, text=True, cwd=ROOT)
    return int(probe.stdout) if probe.returncode == 0 else 0


def describe_nvidia(build: Build) -> str:
    """The versions behind a recording."""
    version = ctypes.c_int()
    ctypes.CDLL(str(build.nvidia_runtime)).cudaRuntimeGetVersion(ctypes.byref(version))
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader", "--id=0"]
    gpu, driver = subprocess.check_output(query, text=True).strip().split(", ")
    return (
        f"NVIDIA's runtime {version.value // 1000}.{version.value % 1000 // 10} and driver {driver} on {gpu}"
    )


if __name__ == "__main__":
    _count = ctypes.c_int()
    _driver = ctypes.CDLL(DRIVER_NAME)
    print(
        _count.value if _driver.cuInit(0) == 0 and _driver.cuDeviceGetCount(ctypes.byref(_count)) == 0 else 0
    )
