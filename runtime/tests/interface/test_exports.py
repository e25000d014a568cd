"""The names that the libraries export. Unlike NVIDIA's library, the lists do not change with the toolkit."""

import os
import re
import unittest

from interface import HERE, LIBRARIES, MAJORS, output

MINOR = int(os.environ["RELEASE"].split(".")[1])


def names_in(*lists):
    text = "".join((HERE / f"exports/{each}.txt").read_text() for each in lists)
    return set(re.sub("#.*", "", text).split())


def runtime_names(major):
    if major == "12":
        return names_in("runtime", "cuda12")
    return names_in("runtime", *(f"cuda13_{minor}" for minor in range(min(MINOR, 4) + 1)))


def symbols(*arguments):
    return set(output("nm", "--defined-only", "--extern-only", "--format=just-symbols", *arguments).split())


class Exports(unittest.TestCase):
    def check_shared(self, library, expected):
        self.assertIn(f"soname: [{library.name}]", output("readelf", "--dynamic", library))
        self.assertEqual(symbols("--dynamic", library), expected)

    def test_a_shared_runtime_gives_each_name_its_version(self):
        for major in MAJORS:
            file = f"libcudart.so.{major}"
            self.check_shared(
                LIBRARIES / major / file, {file, *(f"{it}@@{file}" for it in runtime_names(major))}
            )

    def test_a_static_runtime_has_the_same_names(self):
        for major in MAJORS:
            self.assertEqual(symbols(LIBRARIES / major / "libcudart_static.a"), runtime_names(major))

    def test_the_cpu_driver(self):
        self.check_shared(LIBRARIES / "cpu/libcuda.so.1", names_in("cpu_driver"))
