"""For scripts/test-packages: each package, and a build from a git URL, installed away from the checkout."""

import os
import re
import shutil
import sys
import unittest

from routes import (
    BUILD,
    ROOT,
    SAMPLES,
    SCRATCH,
    CommonRoutes,
    Installation,
    LinkRoutes,
    dynamic_section,
    for_each_major,
    succeed,
)

TOOLCHAIN = BUILD / "portable/toolchain"
GLIBC = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1"}
IS_ARM64 = "CMAKE_TOOLCHAIN_FILE" in os.environ  # Under scripts/arm64.
LOADER, GLIBC_MINOR = ("ld-linux-aarch64.so.1", 35) if IS_ARM64 else ("ld-linux-x86-64.so.2", 28)


def package(pattern):
    [file] = (BUILD / "packages").glob(pattern)
    return file


def unpack_archive(folder):
    folder.mkdir()
    succeed("tar", "--extract", "--strip-components=1", "--file", package("*.tar.gz"), cwd=folder)
    return folder


class Portable:
    def test_it_serves_the_newest_release_of_each_major(self):
        self.assertRegex(self.opencudart("doctor", "--cpu").stdout, r"CUDA 13\.5 .*\n +CUDA 12\.9 ")

    def test_it_needs_only_an_old_glibc_and_leads_nowhere(self):
        files = [self.prefix / "bin/opencudart", *self.prefix.glob("lib/opencudart/*/*.so.*")]
        files += self.prefix.glob("lib/opencudart/**/libopencudart_*.so")
        self.assertEqual(len(files), 22)
        for file in files:
            with self.subTest(file.name):
                dynamic = dynamic_section(file)
                self.assertLessEqual(
                    set(re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)), {*GLIBC, LOADER, "libcuda.so.1"}
                )
                self.assertNotRegex(dynamic, "RPATH|RUNPATH")
                needs = succeed("readelf", "--version-info", file).stdout.partition("Version needs")[2]
                versions = re.findall(r"Name: (\S+)", needs)
                self.assertTrue(versions)
                for name in versions:
                    self.assertRegex(name, r"^GLIBC_2\.\d")
                    self.assertLessEqual(int(name.split(".")[1]), GLIBC_MINOR)
                last_resorts = re.findall(rb"(/[ -~]*)/lib/opencudart/cpu\0", file.read_bytes())
                self.assertLessEqual(set(last_resorts), {b"/usr"})


class Deb(Portable, CommonRoutes, Installation):
    @classmethod
    def setUpClass(cls):
        """dpkg installs into a root of its own, and judges the dependencies by the system's database."""
        root = SCRATCH / "root"
        for folder in ("info", "updates"):
            (root / "var/lib/dpkg" / folder).mkdir(parents=True)
        shutil.copy("/var/lib/dpkg/status", root / "var/lib/dpkg")
        only_there = [f"--root={root}", f"--log={root}/log", "--force-not-root", "--force-bad-path"]
        if IS_ARM64:
            only_there += ["--force-architecture", "--force-depends"]
        succeed("dpkg", *only_there, "--install", package("*.deb"))
        cls.prefix = root / "usr"

    def test_it_has_a_copyright_file(self):
        self.assertIn(
            "Permission is hereby granted", (self.prefix / "share/doc/opencudart/copyright").read_text()
        )

    def test_it_depends_on_glibc_alone(self):
        self.assertEqual(
            succeed("dpkg-deb", "--field", package("*.deb"), "Depends").stdout,
            f"libc6 (>= 2.{GLIBC_MINOR})\n",
        )


class Archive(Portable, CommonRoutes, LinkRoutes, Installation):
    @classmethod
    def setUpClass(cls):
        cls.prefix = unpack_archive(SCRATCH / "archive")

    @unittest.skipIf(IS_ARM64, "those packages need a newer one")
    @for_each_major
    def test_a_kernel_runs_on_glibc_2_28_itself(self, toolkit, folder):
        # The toolchain's sysroot is a whole glibc, with its own loader.
        glibc = TOOLCHAIN / "x86_64-conda-linux-gnu/sysroot/lib64"
        compiler = [
            "-ccbin",
            TOOLCHAIN / "bin/x86_64-conda-linux-gnu-g++",
            "-Xcompiler=-static-libstdc++,-static-libgcc",
        ]
        succeed(toolkit.nvcc, *compiler, "-c", SAMPLES / "saxpy.cu", "-o", folder / "app.o")
        for kind in ("static", "shared"):
            program = folder / kind
            toolkit.link(
                *compiler, f"-cudart={kind}", "-L", self.libraries(toolkit), folder / "app.o", output=program
            )
            path = f"{glibc}:{self.libraries(toolkit)}"
            loader = [glibc / LOADER, "--inhibit-cache", "--library-path", path]
            self.assertIn(f"libc.so.6 => {glibc}", succeed(*loader, "--list", program).stdout)
            self.check_served(succeed(*loader, program, OPENCUDART_TRACE="stderr", OPENCUDART_DRIVER="cpu"))

        toolkit.link(*compiler, folder / "app.o", "-Xlinker=--strip-all", output=folder / "default")
        run = [self.prefix / "bin/opencudart", "run", "--cpu", "--trace"]
        self.check_served(succeed(*run, *loader, folder / "default"))


@unittest.skipIf(IS_ARM64, "this Python is the host's")
class Wheel(Portable, CommonRoutes, Installation):
    @classmethod
    def setUpClass(cls):
        cls.prefix = SCRATCH / "my environment"
        succeed(sys.executable, "-m", "venv", "--without-pip", cls.prefix)
        cls.python = cls.prefix / "bin/python"
        cls.files_before = set(CommonRoutes.installed_files(cls))
        wheel = package("*-py3-none-manylinux_2_28_x86_64.whl")
        succeed(sys.executable, "-m", "pip", "--python", cls.python, "install", "--no-index", wheel)

    def installed_files(self):
        return [
            name
            for name in super().installed_files()
            if name not in self.files_before and ".dist-info/" not in name
        ]

    def test_the_cpu_drivers_short_name_links_and_loads_the_same_driver(self):
        folder = self.prefix / "lib/opencudart/cpu"
        (SCRATCH / "init.c").write_text("int cuInit(unsigned); int main(void) { return cuInit(0); }")
        succeed("cc", SCRATCH / "init.c", f"-L{folder}", "-lcuda", "-o", SCRATCH / "init")
        self.assertEqual(self.opencudart("run", "--cpu", "--", SCRATCH / "init").returncode, 0)
        code = """from ctypes import *
print(CDLL("libcuda.so").cuInit(0), CDLL("libcuda.so.1").cuDeviceGetCount(byref(c_int())))"""
        self.assertEqual(self.opencudart("run", "--cpu", "--", self.python, "-c", code).stdout, "0 0\n")

    @for_each_major
    def test_python_gets_one_runtime_of_its_packages_version(self, toolkit, _):
        [packages] = self.prefix.glob("lib/python*/site-packages")
        theirs = packages / "nvidia/cuda_runtime/lib"
        theirs.mkdir(parents=True)
        shutil.copy(toolkit.root / f"lib/libcudart.so.{toolkit.major}", theirs)
        code = f"""from ctypes import CDLL
short, full = CDLL("libcudart.so"), CDLL("libcudart.so.{toolkit.major}")
print(short._handle == full._handle, full.cudaFree(None))"""
        try:
            result = self.opencudart("run", "--cpu", "--trace", "--", self.python, "-c", code)
        finally:
            shutil.rmtree(packages / "nvidia")
        self.check_served(result, says="True 0\n", call="cudaFree(")


@unittest.skipIf(IS_ARM64, "it is one more build of the same sources")
class GitUrl(Installation):
    @classmethod
    def setUpClass(cls):
        cls.prefix = unpack_archive(SCRATCH / "for-its-cpu-driver")

    @for_each_major
    def test_fetch_content_builds_both_runtimes_and_none_of_our_tests(self, toolkit, folder):
        commit = succeed("git", "rev-parse", "HEAD", cwd=ROOT).stdout.strip()
        source = [f"-DREPOSITORY={ROOT.as_uri()}", f"-DREVISION={commit}"]
        succeed("cmake", "-S", SAMPLES / "fetch-content", "-B", folder, *toolkit.cmake_flags, *source)
        self.assertNotRegex(
            succeed("ninja", "-C", folder, "-t", "targets", "all").stdout, "_tests|sample_|benchmark"
        )
        succeed("cmake", "--build", folder, "--target", "programs")
        self.assertIn(f"{folder}/_deps/", dynamic_section(folder / "saxpy_cudart"))
        self.check_runs_alone(folder / "saxpy_cudart", static=False)
        self.check_runs_alone(folder / "saxpy_cudart_static", static=True)
