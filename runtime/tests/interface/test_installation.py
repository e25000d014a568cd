"""What other builds name: installed files, CMake's options and targets, and pkg-config's packages."""

import os
import re
import unittest

from frozen import (
    BUILD,
    MAJORS,
    ROOT,
    Promise,
    needs_command,
    needs_install,
    output,
    released,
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


@needs_command
@needs_install
class Files(Promise, unittest.TestCase):
    def setUp(self):
        prefix = scratch_folder(self)
        output("cmake", "--install", BUILD, "--prefix", prefix)
        self.found = {str(file.relative_to(prefix)) for file in prefix.rglob("*") if not file.is_dir()}
        self.frozen = {name.format(major=major) for name in released("files.txt") for major in MAJORS}

    def test_the_build_tree_has_all_but_the_manual(self):
        absent = {name for name in self.frozen if not (name.startswith("share/") or (BUILD / name).exists())}
        self.check_none(absent, "these are not in the build tree:")


@needs_install
class PkgConfig(unittest.TestCase):
    """packaging/tests links through the names that have a version."""

    def test_the_plain_names_are_the_first_toolkits(self):
        def flags(name):
            return output("pkg-config", "--cflags", "--libs", name, PKG_CONFIG_PATH=BUILD / "lib/pkgconfig")

        self.assertEqual(flags("opencudart"), flags(f"opencudart-{MAJORS[0]}"))
        self.assertEqual(flags("opencudart-static"), flags(f"opencudart-{MAJORS[0]}-static"))


class CMakeNames(Promise, unittest.TestCase):
    def setUp(self):
        self.frozen = released("cmake.txt")
        cache = (BUILD / "CMakeCache.txt").read_text()
        self.found = {
            f"option {name}" for name in re.findall(r"(?m)^(OPENCUDART_\w+):(?:BOOL|STRING|PATH)=", cache)
        }
        package = (ROOT / "packaging/opencudartConfig.cmake.in").read_text()
        self.found |= {f"target {name}" for name in re.findall(r"add_\w+\((opencudart::\w+)", package)}

    @needs_command
    def test_inside_another_project_each_option_has_its_effect(self):
        """test_releases.py tries those that choose toolkits."""
        folder = scratch_folder(self)
        targets = {line.removeprefix("target ") for line in self.frozen if line.startswith("target ")}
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
        wishes = (f"-DOPENCUDART_{name}=ON" for name in ("BUILD_COMMAND", "INSTALL", "WERROR"))
        self.assertEqual(configure(*wishes), (targets, True, True))
