"""What NVIDIA's compilers make under --cpu runs on the CPU driver, though it is machine code."""

import functools
import sys
from pathlib import Path

from builds import COMPILERS, HERE, SAXPY_SAYS
from workbench import LIBRARIES, NVCC, Case, execute, make, opencudart

TOOLKIT = Path(NVCC).resolve().parents[1]
SAXPY = HERE / "../../samples/saxpy.cu"
KERNEL = '__device__ int f(int); extern "C" __global__ void kernel() { printf("%d\\n", f(7)); }'
FUNCTION = "__device__ int f(int x) { return 6 * x; }"
LAUNCH = """import sys
from ctypes import *
cu, context, module, kernel = CDLL("libcuda.so.1"), c_void_p(), c_void_p(), c_void_p()
cu.cuInit(0), cu.cuDevicePrimaryCtxRetain(byref(context), 0), cu.cuCtxSetCurrent(context)
sys.exit(cu.cuModuleLoad(byref(module), sys.argv[1].encode())
    or cu.cuModuleGetFunction(byref(kernel), module, b"kernel")
    or cu.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None) or cu.cuCtxSynchronize())"""


@functools.cache
def linker(*flags):
    libraries = (f"-L{TOOLKIT}/lib64", f"-Wl,-rpath,{TOOLKIT}/lib64", "-lnvrtc", "-lnvJitLink")
    source = HERE / "link_at_run_time.c"
    driver = LIBRARIES / "cpu/libcuda.so.1"
    return make(f"linker{len(flags)}", "cc", f"-I{TOOLKIT}/include", source, *libraries, driver, *flags)


class Compilers(Case):
    def build(self, *command):
        result = opencudart("run", "--cpu", *command, cwd=self.folder)
        self.assertEqual(result.returncode, 0, result.stderr)

    def source(self, name, text):
        (self.folder / name).write_text(f"#include <cstdio>\n{text}")
        return name

    def launch(self, cubin):
        return opencudart("run", "--cpu", sys.executable, "-c", LAUNCH, self.folder / cubin)

    def test_a_program_for_the_native_device(self):
        for nvcc, *flags in ((COMPILERS[0], "-rdc=true"), (COMPILERS[-1],)):
            with self.subTest(nvcc):
                self.build(nvcc, "-arch=native", *flags, SAXPY)
                self.check(opencudart("run", "--cpu", self.folder / "a.out"), SAXPY_SAYS)
                self.assertEqual(opencudart("doctor", "--cpu", self.folder / "a.out").returncode, 0)

    def test_cubins_that_nvlink_has_linked(self):
        for name, text in (("kernel", KERNEL), ("function", FUNCTION)):
            self.build(NVCC, "-arch=sm_90", "-rdc=true", "-cubin", self.source(f"{name}.cu", text))
        self.build(TOOLKIT / "bin/nvlink", "-arch=sm_90", "kernel.cubin", "function.cubin", "-o=linked.cubin")
        self.check(self.launch("linked.cubin"), "42\n")

    def test_only_under_the_cpu_driver_does_a_cubin_keep_its_ptx(self):
        execute(NVCC, "-arch=sm_90", "-ptx", self.source("all.cu", KERNEL + FUNCTION), cwd=self.folder)
        command = (TOOLKIT / "bin/ptxas", "-arch=sm_90", "all.ptx", "--output-file")
        self.build(*command, "kept.cubin")
        self.check(self.launch("kept.cubin"), "42\n")
        opencudart("run", *command, "plain.cubin", cwd=self.folder)
        self.assertNotIn(b".version", (self.folder / "plain.cubin").read_bytes())
        self.assertRegex(self.launch("plain.cubin").stderr, "is a cubin.*compile it under")

    def test_nvrtc_and_nvjitlink(self):
        if not (TOOLKIT / "lib64/libnvJitLink.so").exists():
            self.skipTest("the toolkit has no nvJitLink")
        for kinds in (("cubin", "cubin"), ("ptx", "cubin"), ("lto", "lto"), ("lto", "ptx"), ("ptx", "lto")):
            with self.subTest(kinds):
                self.check(opencudart("run", "--cpu", linker(), *kinds), "42\n")
        self.check(opencudart("run", "--cpu", linker("-Wl,-z,now"), "cubin", "ptx"), "42\n")

    def test_caches_are_apart_from_those_of_runs_on_a_gpu(self):
        show = ("sh", "-c", "echo $CUPY_CACHE_DIR $TRITON_CACHE_DIR $JAX_COMPILATION_CACHE_DIR")
        given = {"XDG_CACHE_HOME": self.folder, "TRITON_CACHE_DIR": "/mine"}
        apart = f"{self.folder}/opencudart/cupy/cpu-driver /mine/cpu-driver\n"
        self.check(opencudart("run", "--cpu", *show, **given), apart)
        self.assertTrue((self.folder / "opencudart/pycuda/cpu-driver").is_dir())
        nested = (LIBRARIES / "../../bin/opencudart", "run", "--cpu")
        self.check(opencudart("run", "--cpu", *nested, *show, **given), apart)
        self.check(opencudart("run", *show, **given), "/mine\n")
