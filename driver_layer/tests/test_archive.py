"""What the library and its headers ask of a program, and what they keep out of the runtime."""

import os
import re
import subprocess
import unittest
from pathlib import Path

LIBRARIES = Path(os.environ["BUILD_DIR"]) / "lib/opencudart"
INCLUDE = Path(__file__).parents[2] / "include"


def symbols(*arguments):
    command = ["nm", "--demangle", "--format=just-symbols", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Archive(unittest.TestCase):
    def test_it_shares_no_name_with_fmt_a_runtime_or_a_driver(self):
        names = symbols(LIBRARIES / "libopencudart_driver.a", "--extern-only")
        self.assertIn("opencudart::driver::Context::primary", names)
        self.assertEqual(re.findall(r"\bfmt::.*|^_*cu(?:da)?[A-Z]\w*$", names, re.MULTILINE), [])

    def test_the_runtime_has_the_loader_and_none_of_the_api(self):
        for name in ("libcudart.so", "libcudart_static.a"):
            names = symbols(*LIBRARIES.glob(f"*/{name}"))
            self.assertIn("opencudart::driver::load()", names)
            self.assertEqual(re.findall(r"opencudart::driver::(?:detail|Error|Context).*", names), [])

    def test_the_headers_include_only_each_other_cuda_h_and_the_standard_library(self):
        headers = sorted((INCLUDE / "opencudart/driver").glob("*.hpp"))
        text = "".join(header.read_text() for header in headers)
        included = set(re.findall(r"^#include (.*)", text, re.MULTILINE))
        others = {name for name in included if not re.fullmatch(r'<\w+>|"opencudart/driver/\w+\.hpp"', name)}
        self.assertEqual(others, {"<cuda.h>"})

    def test_the_headers_compile_without_exceptions(self):
        sample = (
            "#include <opencudart/driver.hpp>\nint f() { return opencudart::driver::Device::best()->raw(); }"
        )
        flags = [
            "-std=c++20",
            "-fno-exceptions",
            "-fsyntax-only",
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            "-Wconversion",
            "-Wsign-conversion",
            "-Werror",
        ]
        folders = [f"-I{INCLUDE}", "-isystem", os.environ["CUDA_INCLUDE"]]
        subprocess.run(["c++", *flags, *folders, "-xc++", "-"], input=sample, text=True, check=True)
