"""Devices that are prohibited, or shared through MPS."""

import unittest

from test_library import BUILD, EVERY_MAJOR, script

RESTRICTED_DRIVER = str(BUILD / "runtime/tests/librestricted_driver.so")


class RestrictedDevices(unittest.TestCase):
    def expect(self, code, answer, devices=3):
        for library in EVERY_MAJOR:
            result = script(
                code, library, OPENCUDART_DRIVER=RESTRICTED_DRIVER, OPENCUDART_CPU_DEVICES=str(devices)
            )
            self.assertEqual((result.stdout, result.stderr), (answer, ""), library)

    def test_the_default_device_is_the_first_that_is_not_prohibited(self):
        device = "cudart.cudaGetDevice(byref(number)); print(number.value)\n"
        self.expect(device + "print(cudart.cudaFree(None))\n" + device, "1\n0\n1\n")

    def test_a_surface_over_a_freed_or_null_array_never_reaches_the_driver(self):
        code = """
array, resource = c_void_p(), (c_void_p * 16)()
cudart.cudaMallocArray(byref(array), (c_int * 5)(32, 0, 0, 0, 2), 8, 8, 2); cudart.cudaFreeArray(array)
for resource[1] in (array, None): print(cudart.cudaCreateSurfaceObject(byref(c_uint64()), resource) != 0)
"""
        self.expect(code, "True\nTrue\n")

    def test_flags_go_to_the_device_that_will_be_used(self):
        code = (
            "cudart.cudaSetDeviceFlags(4); cudart.cudaFree(None); cudart.cudaGetDeviceFlags(byref(number))\n"
        )
        self.expect(code + "print(number.value & 7)", "4\n")

    def test_a_prohibited_device_is_unavailable(self):
        self.expect("print(cudart.cudaSetDevice(0), cudart.cudaInitDevice(0, 0, 0))", "46 46\n")
        self.expect("print(cudart.cudaFree(None))", "46\n", devices=1)

    def test_the_multiprocessor_count_follows_the_context(self):
        code = """
def look():
    properties = (c_int * 512)()
    cudart.cudaGetDeviceProperties(properties, 1)
    cudart.cudaDeviceGetAttribute(byref(number), 16, 1)
    return number.value, list(properties)
(alone, before), _, (shared, after) = look(), cudart.cudaSetDevice(1), look()
print(alone, shared, [pair for pair in zip(before, after) if pair[0] != pair[1]])
"""
        self.expect(code, "80 40 [(80, 40)]\n")
