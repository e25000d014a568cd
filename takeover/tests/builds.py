"""Programs and plug-ins as nvcc builds them by default, and archives that pass for other releases."""

import functools
import os
import re
import shutil
from pathlib import Path

from workbench import BUILT, NVCC, execute, make, saxpy

HERE = Path(__file__).resolve().parent
COMPILERS = os.environ["NVCC_OF_EACH_MAJOR"].split(":")
SAXPY_SAYS = "4 * 10 + 2 = 42 in 1048576 of 1048576 elements\n"


def nvidias(name):
    return next(file for file in Path(NVCC).resolve().parents[1].glob(f"lib*/{name}")).resolve()


@functools.cache
def plugin_object(nvcc):
    return make(
        f"plugin{COMPILERS.index(nvcc)}.o",
        nvcc,
        "-c",
        "-O2",
        "-Xcompiler=-fPIC",
        "-arch=sm_80",
        HERE / "plugin.cu",
    )


@functools.cache
def plugin(name, *flags, nvcc=COMPILERS[0]):
    return make(f"lib{name}.so", nvcc, "-shared", "-arch=sm_80", plugin_object(nvcc), *flags)


def functions_of(file):
    """The offset and size of each global function, by its name."""
    lines = re.findall(r"(?m)^(\w+) (\w+) T (\w+)$", execute("nm", "--print-size", file).stdout)
    return {name: (int(offset, 16), int(size, 16)) for offset, size, name in lines}


@functools.cache
def unknown_archive(*new_names):
    """NVIDIA's, with one byte of padding changed, and with private functions given these names."""
    folder = BUILT / f"unknown{len(new_names)}"
    folder.mkdir()
    execute("ar", "x", nvidias("libcudart_static.a"), cwd=folder)
    [member] = folder.glob("*.o")
    functions = functions_of(member)
    text = re.search(r"\] \.text +\w+ +\w+ (\w+)", execute("readelf", "-SW", member).stdout)
    image = bytearray(member.read_bytes())
    image[int(text[1], 16) + functions["__cudaGetProcAddress"][0] + 8] ^= 1
    member.write_bytes(image)

    private = (
        name for name, (at, size) in functions.items() if "cudart" in name and at % 16 == 0 and size > 16
    )
    for old, new in zip(private, new_names, strict=False):
        execute("objcopy", f"--redefine-sym={old}={new}", member)
    execute("ar", "rcs", "libcudart_static.a", member.name, cwd=folder)
    return folder / "libcudart_static.a"


def unknown_saxpy(*flags):
    return saxpy(f"unknown-saxpy{len(flags)}", f"-L{unknown_archive().parent}", *flags)


def changed_copy(file, folder, change):
    copy = Path(shutil.copy(file, folder))
    image = bytearray(copy.read_bytes())
    change(image)
    copy.write_bytes(image)
    return copy
