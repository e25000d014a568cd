"""The forms of `opencudart flags` and `opencudart doctor` that the reference shows."""

import re
import unittest

from interface import COMMAND, LIBRARIES, MAJORS, needs_command, output


@needs_command
class Subcommands(unittest.TestCase):
    def test_flags_chooses_the_version_and_the_kind(self):
        for major in MAJORS:
            folder = re.escape(str(LIBRARIES / major))
            self.assertRegex(output(COMMAND, "flags", "--cuda", major), rf"^-L'?{folder}.* -lcudart\n")
            self.assertIn(" -lcudart_static ", output(COMMAND, "flags", "--static", f"--cuda={major}"))

    def test_doctor_takes_the_drivers_flags_and_several_programs(self):
        flags = ["--devices", "2", "--cpu-capability", "8.6", "--cpu-threads", "3", "--cpu-trap-nan"]
        report = output(COMMAND, "doctor", "--driver", LIBRARIES / "cpu/libcuda.so.1", *flags, "sh", "true")
        for finding in ("device 1 .* capability 8.6", "CPU_THREADS=3", "CPU_TRAP_NAN=1", "/sh\n", "/true\n"):
            self.assertRegex(report, finding)
