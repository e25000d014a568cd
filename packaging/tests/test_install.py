"""cmake --install of the build, the sample of each route, and configuring when something is missing."""

import os

from routes import (
    BUILD,
    ROOT,
    SAMPLES,
    SCRATCH,
    TOOLKITS,
    CommonRoutes,
    Installation,
    LinkRoutes,
    for_each_major,
    succeed,
)


class CMakeInstall(CommonRoutes, LinkRoutes, Installation):
    @classmethod
    def setUpClass(cls):
        cls.prefix = SCRATCH / "moved here"
        succeed("cmake", "--install", BUILD, "--prefix", SCRATCH / "installed")
        (SCRATCH / "installed").rename(cls.prefix)

    @for_each_major
    def test_the_samples_scripts(self, toolkit, folder):
        environment = {
            "PATH": f"{self.prefix}/bin:{toolkit.nvcc.parent}:{os.environ['PATH']}",
            "TMPDIR": folder,
            "PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig",
            "CUDA_HOME": toolkit.root,
            "CMAKE_GENERATOR": "Ninja",
            "NVCC_APPEND_FLAGS": "-Wno-deprecated-gpu-targets",
        }

        def run(route):
            return succeed(SAMPLES / route / "run", "--cpu", "--trace", cwd=folder, **environment)

        self.check_served(run("preload"))
        self.check_served(run("pkg-config"), says="there and back again\n", call="cudaMalloc(")
        for route, program in (("nvcc-relink", "saxpy"), ("cmake-relink", "build/saxpy")):
            self.check_served(run(route))
            self.check_runs_alone(folder / program, static=True)

    def test_a_missing_dependency_stops_the_configure_step_and_is_named(self):
        configure = [
            "cmake",
            "-S",
            ROOT,
            "-B",
            SCRATCH / "lacking",
            "-GNinja",
            "-DOPENCUDART_BUILD_TESTS=OFF",
        ]
        configure += [f"-DOPENCUDART_TOOLKIT={TOOLKITS[0].root}", "-UCMAKE_DISABLE_*"]
        for lack, package in (
            ("CMAKE_DISABLE_FIND_PACKAGE_spdlog=ON", "libspdlog-dev"),
            ("CMAKE_DISABLE_FIND_PACKAGE_CLI11=ON", "libcli11-dev"),
        ):
            with self.assertRaisesRegex(AssertionError, rf"install\s+{package}"):
                succeed(*configure, f"-D{lack}")
