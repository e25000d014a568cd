"""The names that the libraries export. Unlike NVIDIA's library, the lists do not change with the toolkit."""

import os
import re
import unittest

from frozen import HERE, LIBRARIES, MAJORS, Promise, output, released

RELEASE = tuple(map(int, os.environ["RELEASE"].split(".")))


def names_in(*lists):
    return {name for each in lists for line in released(f"exports/{each}.txt") for name in line.split()}


def runtime_names(major):
    if major == "12":
        return names_in("runtime", "cuda12")
    lists = (f"cuda13_{minor}" for minor in range(RELEASE[1] + 1))
    return names_in("runtime", *(each for each in lists if (HERE / f"released/exports/{each}.txt").exists()))


def symbols(*arguments):
    return set(output("nm", "--defined-only", "--extern-only", "--format=just-symbols", *arguments).split())


def offered_by(library):
    [soname] = re.findall(r"soname: \S+", output("readelf", "--dynamic", library))
    return {soname, *symbols("--dynamic", library)}


class SharedRuntimes(Promise, unittest.TestCase):
    """Programs are bound to the version of each symbol too. A version is itself a symbol."""

    def setUp(self):
        self.frozen, self.found = set(), set()
        for major in MAJORS:
            file = f"libcudart.so.{major}"
            self.frozen |= {f"soname: [{file}]", file, *(f"{name}@@{file}" for name in runtime_names(major))}
            self.found |= offered_by(LIBRARIES / major / file)


class StaticRuntimes(Promise, unittest.TestCase):
    def setUp(self):
        self.frozen = {f"CUDA {major}: {name}" for major in MAJORS for name in runtime_names(major)}
        self.found = {
            f"CUDA {major}: {name}"
            for major in MAJORS
            for name in symbols(LIBRARIES / major / "libcudart_static.a")
        }


class CpuDriver(Promise, unittest.TestCase):
    def setUp(self):
        self.frozen = {"soname: [libcuda.so.1]", *names_in("cpu_driver")}
        self.found = offered_by(LIBRARIES / "cpu/libcuda.so.1")
