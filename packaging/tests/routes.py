"""The ways in which a program gets to an installed opencudart, as tests for any kind of installation."""

import functools
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_DIR"])
SAMPLES = ROOT / "samples"
SAXPY_SAYS = "4 * 10 + 2 = 42 in 1048576 of 1048576 elements\n"
USAGE_FILES = (
    "share/man/man1/opencudart.1",
    "share/bash-completion/completions/opencudart",
    "share/zsh/site-functions/_opencudart",
    "share/zsh/vendor-completions/_opencudart",
    "share/fish/vendor_completions.d/opencudart.fish",
)

_folder = tempfile.TemporaryDirectory()
SCRATCH = Path(_folder.name).resolve()


def succeed(*command, cwd=SCRATCH, **settings):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("OPENCUDART_", "LD_"))
    }
    environment |= {name: str(value) for name, value in settings.items()}
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, cwd=cwd, env=environment)
    assert result.returncode == 0, f"{shlex.join(words)}\n{result.stdout}{result.stderr}"
    return result


def dynamic_section(file):
    return succeed("readelf", "--dynamic", file).stdout


class Toolkit:
    def __init__(self, nvcc):
        self.nvcc = Path(nvcc)
        self.root = self.nvcc.parents[1]
        self.major = int(re.search(r"release (\d+)", succeed(nvcc, "--version").stdout)[1])
        self.cmake_flags = [
            "-GNinja",
            f"-DCMAKE_CUDA_COMPILER={nvcc}",
            f"-DCUDAToolkit_ROOT={self.root}",
            "-DCMAKE_CUDA_ARCHITECTURES=80",
        ]

    @functools.cache  # noqa: B019  A toolkit lasts as long as the process.
    def object_of(self, source, *flags):
        file = SCRATCH / f"{source.stem}-{self.major}{''.join(flags)}.o"
        succeed(self.nvcc, "-c", "-arch=sm_80", "-Xcompiler=-fPIC", f"-I{ROOT}", source, *flags, "-o", file)
        return file

    def link(self, *words, output):
        succeed(self.nvcc, "-arch=sm_80", *words, "-o", output)
        return output


TOOLKITS = [Toolkit(nvcc) for nvcc in os.environ["NVCC_OF_EACH_MAJOR"].split(":")]


def for_each_major(test):
    @functools.wraps(test)
    def each(self):
        for toolkit in TOOLKITS:
            with self.subTest(major=toolkit.major), tempfile.TemporaryDirectory() as folder:
                test(self, toolkit, Path(folder))

    return each


class Installation(unittest.TestCase):
    prefix: Path

    def libraries(self, toolkit):
        return self.prefix / f"lib/opencudart/{toolkit.major}"

    def opencudart(self, *words):
        return succeed(self.prefix / "bin/opencudart", *words, TMPDIR=SCRATCH)

    def check_served(self, result, says=SAXPY_SAYS, call="cudaLaunchKernel("):
        """Only opencudart writes a trace, and any warning of a runtime out of reach would stand in it."""
        self.assertTrue(result.stdout.endswith(says), result.stdout)
        self.assertIn(call, result.stderr)
        self.assertNotIn("opencudart: ", result.stderr)

    def check_runs_alone(self, program, static, **expected):
        """With no preloading, so that it is the link which is tested."""
        self.assertEqual("libcudart" not in dynamic_section(program), static)
        cpu_driver = self.prefix / "lib/opencudart/cpu/libcuda.so.1"
        self.check_served(
            succeed(program, OPENCUDART_DRIVER=cpu_driver, OPENCUDART_TRACE="stderr"), **expected
        )


class CommonRoutes:
    """What is tried on every installation."""

    @for_each_major
    def test_a_program_built_for_nvidias_runtime_runs_unchanged(self, toolkit, folder):
        program = toolkit.link(
            toolkit.object_of(SAMPLES / "saxpy.cu"), "-cudart=shared", output=folder / "app"
        )
        self.check_served(self.opencudart("run", "--cpu", "--trace", program))
        self.check_served(self.opencudart("run", "--cpu", "--cpu-engine=compiler", "--trace", program))
        report = self.opencudart("doctor", "--cpu", program).stdout
        self.assertIn("compiled where they are hot", report)
        self.assertIn(f"CUDA {toolkit.major}, linked dynamically", report)

    @for_each_major
    def test_a_default_build_is_taken_over_and_checked(self, toolkit, folder):
        kernel = toolkit.object_of(SAMPLES / "saxpy.cu")
        program = toolkit.link(kernel, "-Xlinker=--strip-all", output=folder / "app")
        self.check_served(self.opencudart("run", "--cpu", "--trace", program))
        self.assertIn(SAXPY_SAYS, self.opencudart("check", program).stdout)

    @for_each_major
    def test_nvcc_relinks_with_one_flag(self, toolkit, folder):
        kernel = toolkit.object_of(SAMPLES / "saxpy.cu")
        program = toolkit.link("-L", self.libraries(toolkit), kernel, output=folder / "app")
        self.check_runs_alone(program, static=True)
        self.check_served(self.opencudart("run", "--cpu", "--trace", program))

    @for_each_major
    def test_the_commands_flags_link_a_kernel(self, toolkit, folder):
        for choice in ([], ["--static"]):
            flags = shlex.split(self.opencudart("flags", "--cuda", toolkit.major, *choice).stdout)
            succeed("c++", toolkit.object_of(SAMPLES / "saxpy.cu"), *flags, "-o", folder / "app")
            self.check_runs_alone(folder / "app", static=bool(choice))

    @for_each_major
    def test_pkg_config_links_a_c_program(self, toolkit, folder):
        for suffix in ("", "-static"):
            name = f"opencudart-{toolkit.major}{suffix}"
            flags = succeed(
                "pkg-config", "--cflags", "--libs", name, PKG_CONFIG_PATH=self.prefix / "lib/pkgconfig"
            )
            source = [SAMPLES / "copy.c", f"-I{toolkit.root}/include", "-include", "opencudart/opencudart.h"]
            succeed("cc", *source, *shlex.split(flags.stdout), "-o", folder / "app")
            self.assertNotIn("libstdc++", dynamic_section(folder / "app"))
            self.check_runs_alone(
                folder / "app", bool(suffix), says="there and back again\n", call="cudaMalloc("
            )

    @for_each_major
    def test_find_package_gives_both_runtimes_and_the_command(self, toolkit, _):
        tree = SCRATCH / f"cmake-package-{toolkit.major}"  # Shared, since CMake is slow to get to know nvcc.
        find_it_again = ["-Uopencudart_DIR", f"-DCMAKE_PREFIX_PATH={self.prefix}"]
        succeed("cmake", "-S", SAMPLES / "cmake-package", "-B", tree, *toolkit.cmake_flags, *find_it_again)
        self.assertIn(f"opencudart_DIR:PATH={self.prefix}/", (tree / "CMakeCache.txt").read_text())
        succeed("cmake", "--build", tree)
        self.assertIn("0 tests failed out of 2", succeed("ctest", "--test-dir", tree, TMPDIR=SCRATCH).stdout)
        self.check_runs_alone(tree / "saxpy_cudart", static=False)
        self.check_runs_alone(tree / "saxpy_cudart_static", static=True)

    def test_nothing_of_nvidias_is_there_or_shadowed(self):
        ours = ("bin/opencudart", "include/opencudart/", "lib/opencudart/", "lib/cmake/opencudart/")
        ours += ("lib/pkgconfig/opencudart", "share/doc/opencudart/", *USAGE_FILES)
        self.assertEqual([name for name in self.installed_files() if not name.startswith(ours)], [])
        self.assertEqual([name for name in self.installed_files() if re.search(r"/cuda[^/]*\.h$", name)], [])
        for runtime in self.prefix.glob("lib/opencudart/*/libcudart*"):
            self.assertIn(".note.opencudart", succeed("readelf", "--sections", "--wide", runtime).stdout)
        self.assertIn("share/doc/opencudart/NOTICES.txt", self.installed_files())

    def test_it_has_the_manual_page_and_shell_completion(self):
        for name in USAGE_FILES:
            self.assertIn("opencudart completion", (self.prefix / name).read_text())

    def installed_files(self):
        return [str(file.relative_to(self.prefix)) for file in self.prefix.rglob("*") if not file.is_dir()]


class LinkRoutes:
    """What depends on the compiler that built the archives, and so is tried once for each build."""

    @for_each_major
    def test_nvcc_relinks_separately_compiled_code(self, toolkit, folder):
        sources = [ROOT / "compat_tests/programs" / name for name in ("separate.cu", "separate_part.cu")]
        objects = [toolkit.object_of(source, "-rdc=true") for source in sources]
        ours = toolkit.link("-rdc=true", "-L", self.libraries(toolkit), *objects, output=folder / "app")
        self.check_runs_alone(ours, static=True, says="42\n1047\n")

    @for_each_major
    def test_the_archive_links_into_a_shared_library_and_stays_inside(self, toolkit, folder):
        kernel = toolkit.object_of(SAMPLES / "saxpy.cu")
        library = toolkit.link("-shared", "-L", self.libraries(toolkit), kernel, output=folder / "libapp.so")
        exported = succeed("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).stdout
        self.assertNotRegex(exported, r"(?m)^(__)?cuda|opencudart|spdlog|3fmt")
        succeed("cc", library, "-o", folder / "app")  # Even main is in the library.
        self.check_runs_alone(folder / "app", static=True)

    @for_each_major
    def test_the_archive_links_beside_a_programs_own_spdlog_and_fmt(self, toolkit, folder):
        mine = toolkit.object_of(Path(__file__).with_name("own_libraries.cpp"))
        for cpp_library in ([], ["-static-libstdc++", "-static-libgcc"]):
            archive = self.libraries(toolkit) / "libcudart_static.a"
            succeed("c++", mine, archive, "-lfmt", *cpp_library, "-o", folder / "app")
            says = "mine: cudaErrorInvalidDevice\n"
            self.check_runs_alone(folder / "app", static=True, says=says, call="cudaDeviceSynchronize(")

    @for_each_major
    def test_diagnostics_work_in_a_static_link(self, toolkit, folder):
        kernel = toolkit.object_of(SAMPLES / "saxpy.cu", "-g")
        program = toolkit.link("-L", self.libraries(toolkit), kernel, output=folder / "app")
        with self.assertRaisesRegex(AssertionError, r"(?s)cudaMalloc.*saxpy\.cu:\d+.*out of memory"):
            self.opencudart("run", "--cpu", "--explain", "--memory-limit=6M", program)
        self.assertIn("saxpy(int, float", self.opencudart("run", "--cpu", "--stats", program).stderr)

    @for_each_major
    def test_the_driver_layer_links_through_find_package(self, toolkit, folder):
        (folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(squares LANGUAGES CXX)
            find_package(opencudart REQUIRED)
            add_executable(squares "{ROOT}/samples/driver-layer/squares.cpp")
            target_link_libraries(squares PRIVATE opencudart::driver)""")
        succeed(
            "cmake", "-S", folder, "-B", folder, *toolkit.cmake_flags, f"-DCMAKE_PREFIX_PATH={self.prefix}"
        )
        succeed("cmake", "--build", folder)
        self.assertNotRegex(dynamic_section(folder / "squares"), "libcuda|libfmt")
        self.opencudart("run", "--cpu", folder / "squares")  # It checks its own result.
