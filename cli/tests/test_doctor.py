"""opencudart doctor, on machines and programs that are sound and that are not."""

import os
import random
import re
from pathlib import Path

from workbench import (
    BUILD,
    LIBRARIES,
    Case,
    asker,
    dynamic_saxpy,
    make,
    nvidias_static_saxpy,
    opencudart,
    our_static_saxpy,
    program_with_static_library,
    saxpy,
    stand_in,
)


class Doctor(Case):
    def findings(self, *words, problems=0, **options):
        """The report, with single spaces between its words and lines."""
        result = opencudart("doctor", *words, **options)
        self.assertEqual(
            (result.returncode, result.stdout.count("  PROBLEM ")),
            (min(problems, 1), problems),
            result.stdout,
        )
        self.assertRegex(result.stdout, f"\n{problems or 'No'} problems?.\n$")
        return " ".join(result.stdout.split())


class TheMachine(Doctor):
    def test_the_driver_its_devices_and_their_links(self):
        report = self.findings("--cpu", "--devices=3", "--cpu-capability", "sm_86")
        self.assertRegex(report, rf"CUDA 13\.\d {re.escape(str(LIBRARIES))}/13 ")
        self.assertRegex(report, r"Driver version CUDA 13\.\d file \S*/cpu/libcuda.so.1 ")
        self.assertRegex(
            report, r"device 1 [^,]+, compute capability 8\.6, [\d.]+ GiB has peer access to 0\b[^,]*, 2"
        )

    def test_a_driver_that_is_missing_old_or_without_devices(self):
        report = self.findings("--driver", "/no/such/driver", problems=1)
        self.assertRegex(report, "cannot load the driver: .* Install NVIDIA's driver.* run --cpu")
        report = self.findings("--cpu", problems=1, CUDA_VISIBLE_DEVICES="7")
        self.assertIn('no CUDA-capable device is detected Check CUDA_VISIBLE_DEVICES, which is "7"', report)
        old = BUILD / "runtime/tests/libbare_driver_12080.so"
        self.assertIn(
            "the driver is too old for CUDA 13", self.findings("--driver", old, asker(13), problems=1)
        )

    def test_the_cpu_driver_without_devices_is_not_told_to_use_the_cpu_driver(self):
        report = self.findings("--cpu", "--devices=0", problems=1)
        self.assertRegex(report, "is detected Check --devices [^.]*\\. 1 problem")

    def test_a_bad_or_misspelt_variable(self):
        report = self.findings("--cpu", problems=2, OPENCUDART_LEAK="1", OPENCUDART_MEMORY_LIMIT="lots")
        self.assertIn("there is no setting OPENCUDART_LEAK ", report)
        self.assertIn("OPENCUDART_MEMORY_LIMIT: expected a size", report)


class Programs(Doctor):
    def test_a_dynamic_program(self):
        self.assertRegex(
            self.findings(dynamic_saxpy(), "--cpu"),
            r"runtime CUDA 13, linked dynamically imports 1\d functions, of which opencudart has all "
            r"GPU code sm_80 PTX compute_80 \(PTX 9\.\d\)",
        )

    def test_whose_static_runtime_a_stripped_program_has(self):
        self.assertRegex(
            self.findings("--cpu", our_static_saxpy()), r"opencudart for CUDA 13\.\d, linked statically"
        )
        report = self.findings("--cpu", nvidias_static_saxpy())
        self.assertIn("NVIDIA's for CUDA 13, linked statically", report)
        self.assertRegex(report, r"takeover opencudart run takes its place, and knows it as release 13\.\d")

    def test_the_libraries_that_it_loads(self):
        report = self.findings("--cpu", program_with_static_library())
        self.assertRegex(report, r"not linked by this file .*libinner.so, which it loads runtime NVIDIA's")

    def test_one_of_nvidias_libraries_is_not_to_be_relinked(self):
        library = saxpy("libnppc.so.13", "-shared", "-Xlinker=-soname=libnppc.so.13")
        report = self.findings("--cpu", library, problems=1)
        self.assertRegex(report, "runtime its own.* sm_80 .* does not run on the CPU driver")

    def test_one_that_the_cpu_driver_has_the_like_of(self):
        library = saxpy("libcublas.so.13", "-shared", "-Xlinker=-soname=libcublas.so.13")
        self.assertIn("opencudart's takes its place", self.findings("--cpu", library))

    def test_a_library_that_is_missing(self):
        gone = make("libgone.so", "cc", "-shared", "-xc", os.devnull)
        program = asker(13, "-Wl,--no-as-needed", "-L.", "-lgone")
        gone.unlink()
        self.assertIn("it needs libgone.so, which", self.findings("--cpu", program, problems=1))

    def test_an_import_or_a_version_that_we_lack(self):
        report = self.findings("--cpu", asker(13, "-DFROM_THE_FUTURE"), problems=1)
        self.assertIn(
            "2 functions, of which opencudart has 1 PROBLEM opencudart lacks cudaFromTheFuture", report
        )
        self.assertIn("Rebuild it with CUDA 12 or 13", self.findings("--cpu", asker(11), problems=1))

    def test_code_that_the_device_cannot_run(self):
        program = saxpy("no-ptx", "-cudart=shared", code=("-gencode=arch=compute_90a,code=sm_90a",))
        report = self.findings("--cpu", program, problems=1)
        self.assertRegex(report, "GPU code sm_90a PTX none .* -gencode arch=compute_90,code=compute_90")
        self.assertIn(
            "compute capability 7.5", self.findings("--cpu", "--cpu-capability=7.5", dynamic_saxpy())
        )

    def test_instructions_that_the_cpu_driver_lacks_are_named(self):
        report = self.findings(
            "--cpu", Path(os.environ["BUILD_DIR"], "cpu_driver/tests/mistakes"), problems=1
        )
        self.assertIn("its kernels use what the CPU driver lacks: multimem.ld_reduce.add.u32 ", report)

    def test_the_ptx_of_separately_compiled_code(self):
        program = saxpy("separate", "-cudart=shared", code=("-arch=sm_80", "-rdc=true"))
        self.assertRegex(self.findings("--cpu", program), "PTX [^P]*compute_80")

    def test_a_runtime_itself_a_script_and_a_name_on_the_path(self):
        theirs = Path(os.environ["CUDA_INCLUDE"], "../lib/libcudart.so.13")
        script = self.script("job", "#!/bin/sh\ntouch ran\n")
        report = self.findings(
            "--cpu", theirs, LIBRARIES / "13/libcudart.so.13", script, "true", cwd=self.folder
        )
        self.assertRegex(
            report, "is one: NVIDIA's .* is one: opencudart .* script for /bin/sh.*/true runtime not linked"
        )
        self.assertFalse((self.folder / "ran").exists())

    def test_pythons_packages_and_frameworks(self):
        (self.folder / "open.c").write_text('const char* name = "libcudart.so.13";')
        plugin = make("plugin.so", "cc", "-shared", "-fPIC", self.folder / "open.c")
        python = self.python_with(
            ("nvidia/cu13/lib/libcudart.so.13", stand_in(13)),
            ("torch/lib/libtorch_cuda.so", dynamic_saxpy()),
            ("jax_plugins/xla_cuda13/xla_cuda_plugin.so", plugin),
        )
        self.assertRegex(
            self.findings("--cpu", python),
            r"runtime CUDA 13, from \S+/nvidia/cu13/lib/libcudart.so.13 \S+/libtorch_cuda.so "
            r"runtime CUDA 13, linked dynamically .*/xla_cuda_plugin.so runtime not linked, but named",
        )

    def test_a_setuid_program(self):
        self.assertIn("raised privileges", self.findings("--cpu", self.setuid_copy(asker(13)), problems=1))

    def test_what_is_no_program(self):
        self.check_refused(opencudart("doctor", "no-such-file"), "no program or library no-such-file")
        odd = self.folder / "a\x1b[2J\nb"
        odd.touch()
        self.assertIn(r"a\x1b[2J\x0ab PROBLEM it cannot be read", self.findings("--cpu", odd, problems=1))

    def test_damaged_files_get_a_report(self):
        whole = dynamic_saxpy().read_bytes()
        fat_binary = whole.index(bytes.fromhex("50ed55ba01001000"))
        files = [whole[:size] for size in (4, 64, 4000, len(whole) - 100)]
        files.append(whole[: fat_binary + 8] + b"\xff" * 8 + whole[fat_binary + 16 :])
        dice = random.Random(1)
        for _ in range(20):
            damaged = bytearray(whole)
            for _ in range(40):  # The section headers are at the end.
                damaged[-dice.randrange(1, 2500)] = dice.randrange(256)
            files.append(damaged)
        for number, content in enumerate(files):
            (self.folder / str(number)).write_bytes(content)

        result = opencudart("doctor", "--cpu", *range(len(files)), cwd=self.folder)
        self.assertEqual((result.returncode, result.stderr), (1, ""))
        self.assertRegex(result.stdout, r"(?s)\n\./4\n.*malformed fat binary.*\n\./24\n")
