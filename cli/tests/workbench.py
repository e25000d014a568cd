"""The command under test, and the programs that it is tried on, each built once."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_DIR"]).resolve()
COMMAND = BUILD / "bin/opencudart"
LIBRARIES = BUILD / "lib/opencudart"
MAJORS = sorted(int(runtime.parent.name) for runtime in LIBRARIES.glob("*/libcudart.so"))
NVCC = os.environ["CUDACXX"]
STAND_IN_ANSWERS = "99\n"

_folder = tempfile.TemporaryDirectory()
BUILT = Path(_folder.name).resolve()


def execute(*command, cwd=None, stdin="", **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OPENCUDART_")}
    inherited.pop("LD_LIBRARY_PATH", None)
    return subprocess.run(
        [str(word) for word in command],
        input=stdin,
        capture_output=True,
        text=True,
        cwd=cwd,
        env={**inherited, **{name: str(value) for name, value in environment.items()}},
        timeout=120,
    )


def opencudart(*words, **options):
    return execute(COMMAND, *words, **options)


def make(name, *command):
    result = execute(*command, "-o", BUILT / name, cwd=BUILT)
    assert result.returncode == 0, result.stderr
    return BUILT / name


@functools.cache
def stand_in(major):
    name = f"libcudart.so.{major}"
    (BUILT / "version").write_text(f"{name} {{ global: *; }};")
    options = f"-Wl,-soname,{name},--version-script={BUILT}/version"
    return make(name, "cc", "-shared", "-fPIC", HERE / "stand_in_runtime.c", options)


@functools.cache
def asker(major, *flags):
    """A program whose RPATH, which outranks LD_LIBRARY_PATH, leads to somebody else's runtime."""
    rpath = f"-Wl,--disable-new-dtags,-rpath,{BUILT}"
    return make(f"ask{major}{''.join(flags)}", "cc", HERE / "ask_version.c", *flags, stand_in(major), rpath)


@functools.cache
def saxpy_object(*flags):
    return make(
        f"saxpy{''.join(flags)}.o", NVCC, "-c", "-Xcompiler=-fPIC", HERE / "../../samples/saxpy.cu", *flags
    )


@functools.cache
def saxpy(name, *link_flags, code=("-arch=sm_80",)):
    return make(name, NVCC, saxpy_object(*code), *code, *link_flags)


def dynamic_saxpy():
    return saxpy("dynamic", "-cudart=shared")


def nvidias_static_saxpy():
    return saxpy("nvidias", "-Xlinker=--strip-all")


def our_static_saxpy():
    return saxpy("ours", f"-L{LIBRARIES / '13'}", "-Xlinker=--strip-all,--gc-sections")


@functools.cache
def program_with_static_library():
    """The program has no CUDA of its own, and not even main. Its library has NVIDIA's runtime inside."""
    library = saxpy("libinner.so", "-shared")
    return make("outer", "cc", library)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def check(self, result, stdout, status=0):
        self.assertEqual((result.stdout, result.stderr, result.returncode), (stdout, "", status))

    def check_refused(self, result, message, status=2):
        self.assertEqual((result.stdout, result.returncode), ("", status))
        self.assertRegex(result.stderr, f"^opencudart: .*{message}.*\n$")

    def script(self, name, text):
        file = self.folder / name
        file.write_text(text)
        file.chmod(0o755)
        return file

    def installed_in(self, name, *folders):
        """The command of a copy of the tree, with all of its libraries or these folders of them."""
        prefix = self.folder / name
        for folder in folders or [*map(str, MAJORS), "cpu"]:
            archives = shutil.ignore_patterns("*.a")
            shutil.copytree(
                LIBRARIES / folder, prefix / "lib/opencudart" / folder, symlinks=True, ignore=archives
            )
        (prefix / "bin").mkdir()
        return shutil.copy(COMMAND, prefix / "bin")

    def python_with(self, *files):
        """The interpreter of a new environment, whose packages hold these files."""
        environment = Path(tempfile.mkdtemp(prefix="[venv]", dir=self.folder))
        execute(sys.executable, "-m", "venv", "--without-pip", environment)
        [packages] = environment.glob("lib/python*/site-packages")
        for name, source in files:
            (packages / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, packages / name)
        return environment / "bin/python"

    def setuid_copy(self, program):
        if os.geteuid() != 0:
            self.skipTest("only root can give a file away")
        copy = Path(shutil.copy(program, self.folder))
        os.chown(copy, 65534, -1)
        copy.chmod(0o4755)
        return copy
