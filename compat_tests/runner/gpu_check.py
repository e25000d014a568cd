"""Runs everything that needs a GPU, and ends in a table."""

import argparse
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from unittest import mock

from . import conform, hazards, random_programs
from .cases import execute
from .programs import run_traced, run_without_ours
from .stack import ROOT, Build, choose_build, gpu_count, release_name
from .verdicts import Outcome, Verdict, compare, judge_all, passed, summary

CLIENTS = ROOT / "compat_tests/clients"


def suite_arguments(options: argparse.Namespace, suite: str) -> list[str]:
    return ["--only", suite, "--build", str(options.build), *([] if options.references else ["--live"])]


def check_suite(suite: str) -> Callable[[argparse.Namespace], list[Verdict]]:
    def check(options: argparse.Namespace) -> list[Verdict]:
        arguments = suite_arguments(options, suite)
        for flag in ("record", "logs", "coverage") if suite == "runtime" else ("record", "logs"):
            arguments += [f"--{flag}", str(getattr(options, flag))] if getattr(options, flag) else []
        return conform.check(conform.parse(arguments))

    return check


def check_other_settings(options: argparse.Namespace) -> list[Verdict]:
    """The runtime suite again, with each speed-up the other way from its default."""
    with mock.patch.dict(os.environ, OPENCUDART_FAST="1", OPENCUDART_COPY_THREADS="0"):
        return conform.check(conform.parse(suite_arguments(options, "runtime")))


def check_static(options: argparse.Namespace) -> list[Verdict]:
    """The runtime suite again, relinked against our static library."""
    return conform.check(conform.parse(["--static", *suite_arguments(options, "runtime")]))


def check_takeover(options: argparse.Namespace) -> list[Verdict]:
    """The runtime suite again, with NVIDIA's static runtime inside, stripped and not."""
    ways = (
        conform.parse([flag, *suite_arguments(options, "runtime")])
        for flag in ("--takeover", "--takeover-stripped")
    )
    return [verdict for way in ways for verdict in conform.check(way)]


def check_long(options: argparse.Namespace) -> list[Verdict]:
    """These keep no references."""
    return check_suite("runtime/long")(argparse.Namespace(**{**vars(options), "references": False}))


def compare_clients(
    options: argparse.Namespace, commands: Mapping[str, Sequence[str | Path]]
) -> list[Verdict]:
    on_ours: list[str | Path] = [Build(options.build.resolve()).command, "run", "--"]

    def judge(name: str) -> Verdict:
        command: list[str | Path] = [sys.executable, *commands[name]]
        expected = run_without_ours(command, {}, seconds=240)
        if expected.trouble:
            return compare(f"{name} (under NVIDIA's)", None, expected)
        seen, trace = run_traced([*on_ours, *command], {}, seconds=240)
        calls = re.findall(r"^\S+ \[(\d+):\d+\] (\w+)\(", trace, flags=re.MULTILINE)
        processes, functions = ({call[column] for call in calls} for column in (0, 1))
        print(
            f"{name}: served {len(calls)} calls to {len(functions)} functions in {len(processes)} processes"
        )
        return compare(name, expected.transcript, seen)

    return judge_all(list(commands), judge, len(commands))


def check_clients(options: argparse.Namespace) -> list[Verdict]:
    return compare_clients(
        options, {name: [CLIENTS / f"{name}_client.py"] for name in ("pytorch", "jax", "cupy")}
    )


def check_frameworks(options: argparse.Namespace) -> list[Verdict]:
    """The parts of PyTorch that bring a compiler, another allocator or more processes."""
    script = CLIENTS / "pytorch_features.py"
    commands: dict[str, Sequence[str | Path]] = {
        name: [script, name] for name in ("compile", "pools", "loader", "sharing")
    }
    on_loopback = ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    commands["torchrun"] = ["-m", "torch.distributed.run", *on_loopback, script, "nccl"]
    return compare_clients(options, commands)


def check_fast(options: argparse.Namespace) -> list[Verdict]:
    """All that runs under the command, again with the queue."""
    with mock.patch.dict(os.environ, OPENCUDART_FAST="1"):
        verdicts = conform.check(conform.parse(["--takeover", *suite_arguments(options, "runtime")]))
        verdicts += check_random(options, takes_over=True)
        return verdicts + check_suite("program")(options) + check_clients(options) + check_frameworks(options)


def run_self_checking(commands: Mapping[str, Sequence[str | Path]]) -> list[Verdict]:
    """Each passes by its exit status. What it prints is passed on."""

    def judge(name: str) -> Verdict:
        run = execute(commands[name], {}, seconds=240)
        print(*run.transcript, sep="\n")
        return compare(name, None, run) if run.trouble else Verdict(name, Outcome.PASSED)

    return judge_all(list(commands), judge, jobs=1)


def check_layer(options: argparse.Namespace) -> list[Verdict]:
    """The driver layer's tests, its sample and its benchmark."""
    summaries = ["--benchmark_repetitions=5", "--benchmark_report_aggregates_only=true"]
    arguments = {
        "driver_layer/tests/driver_layer_tests": [],
        "driver_layer/tests/beside_ours_shared": [],
        "driver_layer/tests/beside_ours_static": [],
        "driver_layer/tests/beside_nvidia": [],
        "samples/sample_squares": [],
        "benchmarks/driver_layer/driver_layer_bench": summaries,
    }
    return run_self_checking({name: [options.build / name, *rest] for name, rest in arguments.items()})


def check_diagnostics(options: argparse.Namespace) -> list[Verdict]:
    """The diagnostics under PyTorch."""
    return run_self_checking(
        {"pytorch": [sys.executable, CLIENTS / "diagnosed_frameworks.py", options.build / "bin/opencudart"]}
    )


def check_hazards(options: argparse.Namespace) -> list[Verdict]:
    """The awkward moments of a process's life."""
    build = Build(options.build)
    return judge_all(hazards.SCENARIOS, lambda scenario: hazards.judge(build, scenario), jobs=1)


def check_random(options: argparse.Namespace, takes_over: bool = False) -> list[Verdict]:
    """Random programs, live. An observation is a call."""
    comparison = random_programs.against_nvidia(Build(options.build), takes_over=takes_over)
    comparison.logs = options.logs
    verdicts = comparison.judge_all(options.seeds, jobs=len(os.sched_getaffinity(0)))
    print(f"random: the programs that matched called {len(comparison.functions)} functions")
    return verdicts


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def check_benchmarks(options: argparse.Namespace) -> list[Verdict]:
    """Prints the figures. Only a benchmark that cannot run is a failure."""
    environment = {**os.environ, "BUILD_DIR": str(options.build.resolve())}
    status = subprocess.run([ROOT / "scripts/bench"], env=environment).returncode
    return [Verdict("bench", Outcome.FAILED if status else Outcome.MEASURED)]


PARTS = {
    **{suite: check_suite(suite) for suite in ("runtime", "program", "driver", "kernel")},
    "static": check_static,
    "takeover": check_takeover,
    "clients": check_clients,
    "layer": check_layer,
    "bench": check_benchmarks,
    "settings": check_other_settings,
    "fast": check_fast,
    "frameworks": check_frameworks,
    "diagnostics": check_diagnostics,
    "long": check_long,
    "hazards": check_hazards,
    "random": check_random,
}


ONLY_WHEN_NAMED = ("settings", "fast", "frameworks", "diagnostics", "long", "hazards", "random")
ONLY_FOR_13 = (
    "driver",
    "kernel",
    "clients",
    "layer",
    "bench",
)  # Unless named, CUDA 12's check leaves these out.


def part_name(text: str) -> str:
    if (name := text.strip().lower()) not in PARTS:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(PARTS)}")
    return name


def seed_range(text: str) -> range:
    if not (match := re.fullmatch(r"(\d{1,9})\s*(?:(?:-|\.\.|to)\s*(\d{1,9}))?", text.strip().lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a seed, or a range such as 1-80")
    if not (seeds := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise argparse.ArgumentTypeError(f"{text!r} ends before it starts")
    return seeds


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/gpu-check", description=__doc__)
    add = parser.add_argument
    add(
        "parts",
        nargs="*",
        type=part_name,
        metavar="PART",
        help=f"{', '.join(PARTS)} (default: all but the last {len(ONLY_WHEN_NAMED)})",
    )
    add("--build", type=Path, default=conform.default_build(), metavar="DIR", help="the build tree")
    add(
        "--cuda",
        type=release_name,
        metavar="VERSION",
        help="12, 13, or a release such as 13.2 (default: the build's first)",
    )
    add("--references", action="store_true", help="compare with the references instead of running NVIDIA's")
    add("--record", type=Path, metavar="DIR", help="write NVIDIA's answers to DIR as references")
    add("--coverage", type=Path, metavar="FILE", help="write what the runtime part proved of each function")
    add("--logs", type=Path, metavar="DIR", help="keep all that each case printed")
    add("--seeds", type=seed_range, default="1-80", metavar="N-M", help="of the random part (default: 1-80)")
    options = parser.parse_args()
    if not gpu_count():
        raise SystemExit("no GPU was found; scripts/test runs without one")

    build = choose_build(options.build, options.cuda)
    options.build = build.folder
    left_out = ONLY_WHEN_NAMED + (ONLY_FOR_13 if build.major == "12" else ())

    rows = []
    for part in options.parts or [part for part in PARTS if part not in left_out]:
        start = time.monotonic()
        verdicts = PARTS[part](options)
        rows.append((part, passed(verdicts), time.monotonic() - start, summary(verdicts)))
    print(f"\nCUDA {build.release}")
    for part, good, seconds, details in rows:
        print(f"{part:8} {'ok' if good else 'FAILED':6} {seconds:4.0f} s  {details}")
    return 0 if all(good for _, good, _, _ in rows) else 1


if __name__ == "__main__":
    raise SystemExit(main())
