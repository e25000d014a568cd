"""Under --cpu a program gets our libraries, however it asks for NVIDIA's. Otherwise it keeps NVIDIA's."""

import functools
import sys

from workbench import BUILT, Case, make, opencudart, saxpy

THEIRS = "99\n"
ASK = """int curandGetVersion(int*); int printf(const char*, ...);
int (*pointer)(int*) = curandGetVersion;
int main(void) {
  int direct = 0, indirect = 0;
  curandGetVersion(&direct), pointer(&indirect);
  return printf("%d\\n", direct == indirect ? direct / 1000 : -1) < 0;
}"""
OPEN = """import sys
from ctypes import *
version = c_int()
CDLL(sys.argv[1]).curandGetVersion(byref(version))
print(version.value // 1000)"""

FILL_AND_COPY = """import sys
from ctypes import *
rt, rand, size = CDLL("libcudart.so.13"), CDLL("libcurand.so.10"), c_size_t(64)
numbers, copy, stream, generator = (c_void_p() for _ in range(4))
rt.cudaMalloc(byref(numbers), size), rt.cudaMalloc(byref(copy), size)
rt.cudaStreamCreateWithFlags(byref(stream), 1)
rand.curandCreateGenerator(byref(generator), 100), rand.curandSetStream(generator, stream)
rand.curandGenerate(generator, numbers, c_size_t(16))
if sys.argv[1]: rt.cudaStreamSynchronize(stream)
rt.cudaMemcpy(copy, numbers, size, 3), rt.cudaDeviceSynchronize()"""


def built_from(name, source, *flags):
    (BUILT / f"{name}.c").write_text(source)
    return make(name, "cc", BUILT / f"{name}.c", *flags)


@functools.cache
def their_curand(name="libcurand.so.10"):
    source = "int curandGetVersion(int* version) { *version = 99000; return 0; }"
    return built_from(name, source, "-shared", "-fPIC", f"-Wl,-soname,{name}")


class Libraries(Case):
    def check_both(self, *command):
        self.check(opencudart("run", "--cpu", *command), "10\n")
        self.check(opencudart("run", *command), THEIRS)

    def test_found_through_an_rpath(self):
        for name, library in (
            ("lazy", their_curand()),
            ("now", their_curand("libcurand-0a1b2c3d.so.10.4.0")),
        ):
            with self.subTest(name):
                flags = f"-Wl,-z,{name},--disable-new-dtags,-rpath,{BUILT}"
                self.check_both("sh", "-c", built_from(f"ask-{name}", ASK, library, flags))

    def test_opened_by_its_path(self):
        self.check_both(sys.executable, "-c", OPEN, their_curand())

    def test_opened_by_a_name(self):
        for name in ("libcurand.so", "libcurand.so.10", "libcurand.so.10.4.0.35"):
            with self.subTest(name):
                self.check(opencudart("run", "--cpu", sys.executable, "-c", OPEN, name), "10\n")

    def test_a_path_that_leads_nowhere_still_fails(self):
        result = opencudart("run", "--cpu", sys.executable, "-c", OPEN, self.folder / "libcurand.so.10")
        self.assertIn("No such file", result.stderr)

    def test_a_pytorch_without_ptx_is_told_of(self):
        for code, told in (("-gencode=arch=compute_80,code=sm_80", True), ("-arch=sm_80", False)):
            library = saxpy(f"torch{told}.so", "-shared", "-Xlinker=-soname=libtorch_cuda.so", code=(code,))
            result = opencudart(
                "run", "--cpu", sys.executable, "-c", f"import ctypes; ctypes.CDLL('{library}')"
            )
            self.assertEqual("this PyTorch holds no PTX" in result.stderr, told)

    def test_check_sees_what_a_library_writes(self):
        for waits, status in (("1", 0), ("", 1)):
            result = opencudart("check", sys.executable, "-c", FILL_AND_COPY, waits)
            self.assertEqual((result.returncode, "race" in result.stderr), (status, not waits), result.stderr)
