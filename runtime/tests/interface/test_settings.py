"""Each variable and its flag of `opencudart run`, in each form, held to its effect on a program."""

import functools
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

from interface import BUILD, COMMAND, LIBRARIES, needs_command, run

PROGRAM = BUILD / "runtime/tests/interface/shows_settings"
OUT_OF_MEMORY = "cudaErrorMemoryAllocation"


class Setting(NamedTuple):
    variable: str
    flag: str
    effects: dict  # For each value, a pattern in what observe() gives.
    scenario: str = ""
    beside: tuple = ()  # Other settings, without which this one has nothing to show.


def only_traced(*functions):
    return rf"stderr:\n(\S+ \S+ ({'|'.join(functions)})\(.*\n)+status"


SWITCHES = [
    Setting("EXPLAIN", "--explain", {"1": "cudaSetDevice failed with cudaErrorInvalidDevice"}),
    Setting("BLAME", "--blame", {"1": r"divide.*<<<64, 1>>> faulted"}, scenario="fault"),
    Setting("STATS", "--stats", {"1": ": statistics\n"}),
    Setting("LEAKS", "--leaks", {"1": "never released: 8 MiB"}),
    Setting("FAST", "--fast", {"1": "use after free: cudaSuccess"}),
    Setting("CPU_TRAP_NAN", "--cpu-trap-nan", {"1": "a NaN is made"}),
]

SETTINGS = [
    *SWITCHES,
    Setting(
        "TRACE",
        "--trace",
        {
            " STDERR ": r"stderr:\n.* cudaGetDeviceCount\(",
            "My Calls": r"file My Calls:\n.* cudaGetDeviceCount\(",
            "100%%-%p": r"file 100%-(\d+):\n\S+ \[\1:",
        },
    ),
    Setting(
        "TRACE_FILTER",
        "--trace-filter",
        {
            "memset,LAUNCH": only_traced("cudaMemset", "__cudaLaunchKernel"),
            "cuda?ree": only_traced("cudaFree"),
            "!cudaGet*": only_traced("(?!cudaGet)\\w+"),
        },
    ),
    Setting("TIMELINE", "--timeline", {"line-%p.json": r'(?s)file line-\d+\.json:\n.*"cudaMalloc"'}),
    Setting("LEAKS_EXIT_CODE", "--leaks-exit-code", {"1": "status 1\n", " 255 ": "status 255\n"}),
    Setting("REPORT", "--report", {"said": "file said:\n.*never released"}, beside=(("LEAKS", "1"),)),
    Setting(
        "MEMORY_LIMIT",
        "--memory-limit",
        {
            "512M": f"bytes: {512 << 20}\n",
            "1GiB": f"bytes: {1 << 30}\n",
            "0.5 gb": f"bytes: {512 << 20}\n",
            "4096": f"bytes: 4096\nfirst allocation: {OUT_OF_MEMORY}",
        },
    ),
    Setting(
        "FAIL",
        "--fail",
        {
            "cudaMalloc:2": f"first allocation: cudaSuccess\nsecond allocation: {OUT_OF_MEMORY}",
            "CUDAMALLOC:1+": f"first allocation: {OUT_OF_MEMORY}\nsecond allocation: {OUT_OF_MEMORY}",
            "cudaMalloc:1:cudaErrorIllegalAddress": "first allocation: cudaErrorIllegalAddress",
            "cudaMalloc:1:IllegalAddress": "first allocation: cudaErrorIllegalAddress",
            "cudaMalloc:1:700": "first allocation: cudaErrorIllegalAddress",
            "cudaLaunchKernel:1,cudaMalloc:2": "call 2 of cudaMalloc.*\n.*call 1 of cudaLaunchKernel",
        },
    ),
    # These two have defaults that depend on the machine. The process has a few other threads too.
    Setting(
        "COPY_THREADS",
        "--copy-threads",
        {"0": r"threads: \d\n", "32": r"threads: [34]\d\n"},
        scenario="copy",
        beside=(("COPY_THREADS", "16"), ("CPU_THREADS", "1")),
    ),
    Setting(
        "CPU_THREADS",
        "--cpu-threads",
        {"1": r"threads: \d\n", "1024": r"threads: [67]\d\n"},
        beside=(("CPU_THREADS", "16"),),
    ),
    Setting(
        "DRIVER",
        "--driver",
        dict.fromkeys([" CPU ", str(LIBRARIES / "cpu/libcuda.so.1")], "name: opencudart CPU"),
        beside=(("DRIVER", "/no/such/driver"),),
    ),
    Setting("CPU_DEVICES", "--devices", {"0": "devices: 0\n", "64": "devices: 64\n"}),
    Setting(
        "CPU_CAPABILITY",
        "--cpu-capability",
        {"7.5": r"capability: 7\.5", "8.6": r"capability: 8\.6", "sm_86": r"capability: 8\.6"},
    ),
]

USES = [(setting, value, effect) for setting in SETTINGS for value, effect in setting.effects.items()]


@functools.cache
def observe(scenario, variables, *flags):
    """All that a run shows: its streams, its status and its files."""
    settings = {f"OPENCUDART_{name}": value for name, value in (("DRIVER", "cpu"), *variables)}
    start = [COMMAND, "run", *flags, "--"] if flags else []
    with tempfile.TemporaryDirectory() as folder:
        result = run(*start, PROGRAM, scenario, cwd=folder, **settings)
        files = "".join(f"file {file.name}:\n{file.read_text()}" for file in Path(folder).iterdir())
    return f"{result.stdout}stderr:\n{result.stderr}status {result.returncode}\n{files}"


class Variables(unittest.TestCase):
    def test_each_value_has_its_effect(self):
        for setting, value, effect in USES:
            with self.subTest(setting.variable, value=value):
                self.assertNotRegex(observe(setting.scenario, setting.beside), effect)
                self.assertRegex(
                    observe(setting.scenario, (*setting.beside, (setting.variable, value))), effect
                )

    def test_a_switch_is_on_or_off_however_it_is_spelt(self):
        for value in ("on", " True ", "YES"):
            self.assertRegex(observe("", (("LEAKS", value),)), "never released")
        for value in ("0", "off", " False ", "NO"):
            off = tuple((switch.variable, value) for switch in SWITCHES)
            self.assertRegex(observe("", off), "use after free: cudaErrorInvalidValue\n.*\nstderr:\nstatus 0")


@needs_command
class Flags(unittest.TestCase):
    def test_each_value_has_its_effect(self):
        for setting, value, effect in USES:
            with self.subTest(setting.flag, value=value):
                self.assertRegex(observe(setting.scenario, setting.beside, f"{setting.flag}={value}"), effect)

    def test_a_value_may_be_the_next_word_and_a_switch_may_stand_alone(self):
        for setting in SETTINGS:
            value, effect = next(iter(setting.effects.items()))
            words = (
                [setting.flag] if setting in SWITCHES or setting.flag == "--trace" else [setting.flag, value]
            )
            with self.subTest(words):
                self.assertRegex(observe(setting.scenario, setting.beside, *words), effect)

    def test_a_flag_turns_off_what_the_environment_has_on(self):
        self.assertIn("stderr:\nstatus 0", observe("", (("LEAKS", "1"),), "--leaks=0"))

    def test_cpu_chooses_the_cpu_driver(self):
        self.assertIn("name: opencudart CPU", observe("", (("DRIVER", "/no/such/driver"),), "--cpu"))
