"""What other builds name: CMake's options and targets, and pkg-config's packages."""

import os
import re
import unittest

from interface import (
    BUILD,
    MAJORS,
    ROOT,
    needs_command,
    needs_install,
    output,
    scratch_folder,
)

PARENT = """
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)
add_subdirectory("{root}" inner)
foreach(name {targets})
  if(TARGET ${{name}})
    message(STATUS "has target ${{name}}")
  endif()
endforeach()
"""


@needs_install
class PkgConfig(unittest.TestCase):
    """packaging/tests links through the names that have a version."""

    def test_the_plain_names_are_the_first_toolkits(self):
        def flags(name):
            return output("pkg-config", "--cflags", "--libs", name, PKG_CONFIG_PATH=BUILD / "lib/pkgconfig")

        self.assertEqual(flags("opencudart"), flags(f"opencudart-{MAJORS[0]}"))
        self.assertEqual(flags("opencudart-static"), flags(f"opencudart-{MAJORS[0]}-static"))


class Subproject(unittest.TestCase):
    @needs_command
    def test_inside_another_project_each_option_has_its_effect(self):
        """test_releases.py tries those that choose toolkits."""
        folder = scratch_folder(self)
        targets = {f"opencudart::{name}" for name in ("cudart", "cudart_static", "driver", "command")}
        (folder / "CMakeLists.txt").write_text(PARENT.format(root=ROOT, targets=" ".join(targets)))

        def configure(*options):
            toolkit = f"-DOPENCUDART_TOOLKIT={os.environ['TOOLKIT'].replace(':', ';')}"
            said = output("cmake", "-S", folder, "-B", folder / "build", "-GNinja", toolkit, *options)
            return (
                set(re.findall(r"has target (\S+)", said)),
                "packaging" in (folder / "build/inner/cmake_install.cmake").read_text(),
                " -Werror" in (folder / "build/build.ninja").read_text(),
            )

        self.assertEqual(configure(), (targets - {"opencudart::command"}, False, False))
        options = (f"-DOPENCUDART_{name}=ON" for name in ("BUILD_COMMAND", "INSTALL", "WERROR"))
        self.assertEqual(configure(*options), (targets, True, True))
