"""Checks a libcudart against NVIDIA's: live on a GPU, or against recorded references."""

import argparse
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import coverage, departures, programs, references
from .cases import LONG_CHAPTER, Case, Need, Run, discover, select
from .spy import Spy
from .stack import ROOT, Build, Stack, choose_build, describe_nvidia, gpu_count, release_name
from .verdicts import Outcome, Verdict, compare, judge_all, passed, summary, write_junit


@dataclass
class CaseRunner:
    """Decides what each case is held to, and runs it."""

    build: Build
    runtime: Path | None  # None means a static one, as `linked` says.
    gpus: int  # Zero means the CPU driver.
    live: bool
    seconds: float
    logs: Path | None = None
    spying: bool = False
    only_recording: bool = False
    linked: str = "static"
    recorded: dict[Case, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.tested = Stack(
            self.build, self.runtime, None if self.gpus else self.build.cpu_driver, self.linked
        )
        self.nvidia = Stack(self.build, self.build.nvidia_runtime)
        self.host = Stack(
            self.build, self.build.nvidia_runtime, self.tested.driver
        )  # What a preloaded program has.
        self.spy = Spy(self.build, self.tested, self.seconds)

    def judge(self, case: Case) -> Verdict:
        if self.only_recording and case.need in (Need.NO_DRIVER, Need.TWO_DEVICES):
            return Verdict(str(case), Outcome.SKIPPED, "keeps no reference")
        if case.need is Need.NO_DRIVER:
            return self._judge_without_driver(case)
        if case.need is Need.GPU and not self.gpus:
            return Verdict(str(case), Outcome.SKIPPED, "needs a GPU")
        if case.need is Need.TWO_DEVICES:
            return self._judge_by_manual(case)
        if case.chapter == LONG_CHAPTER and not self.live:
            return Verdict(str(case), Outcome.SKIPPED, "has no reference, and runs only with --live")
        if not self.live and (case.has_runtime or not self.gpus):  # Otherwise nothing of ours is in it.
            reference = references.load(references.FOLDER, case, references.nearest(self.build.release))
            return self._hold_to(case, reference)
        expected = self._run(case, self.nvidia)
        if expected.trouble:
            return compare(f"{case} (under NVIDIA's)", None, expected)
        if case.chapter != LONG_CHAPTER:
            self.recorded[case] = expected.transcript
        if self.only_recording:
            return Verdict(str(case), Outcome.RECORDED, observations=len(expected.transcript))
        if not case.has_runtime:  # A second run would only repeat the first.
            reference = references.load(references.FOLDER, case)
            if reference == expected.transcript:  # NVIDIA's driver may crash where it did before.
                return Verdict(str(case), Outcome.MATCHED, observations=len(expected.transcript))
            return compare(str(case), reference, expected)
        return self._hold_to(case, expected.transcript)

    def _hold_to(self, case: Case, nvidias: Sequence[str] | None) -> Verdict:
        expected = None if nvidias is None else departures.allow_for(case, self.build.release, nvidias)
        return compare(str(case), expected, self._run(case, self.tested))

    def _judge_by_manual(self, case: Case) -> Verdict:
        if self.gpus == 1:
            return Verdict(str(case), Outcome.SKIPPED, "needs two devices")
        run = self._run(case, self.tested)
        if run.trouble:
            return compare(str(case), None, run)
        if not run.checks:  # What it observes is compared with nothing.
            return Verdict(str(case), Outcome.FAILED, "the case checks nothing")
        return Verdict(str(case), Outcome.MANUAL)

    def _judge_without_driver(self, case: Case) -> Verdict:
        expected: list[str] = []
        seen: list[Run] = []
        no_driver = Path(os.devnull)  # An empty file ends the loader's search.
        for driver in filter(Path.exists, (no_driver, self.build.stub_driver)):
            nvidias = self._run(case, Stack(self.build, self.build.nvidia_runtime, driver))
            if nvidias.trouble:
                return compare(f"{case} (under NVIDIA's)", None, nvidias)
            expected += nvidias.transcript
            seen.append(self._run(case, Stack(self.build, self.runtime, driver, self.linked)))
        troubled = next((run for run in seen if run.trouble), seen[0])
        transcript = [line for run in seen for line in run.transcript]
        return compare(str(case), expected, Run(transcript, troubled.errors, troubled.trouble))

    def _run(self, case: Case, stack: Stack) -> Run:
        if self.spying and stack is self.tested and case.suite == "runtime":
            run = self.spy.watch(case)
        elif case.suite != programs.SUITE:
            run = stack.run(case, self.seconds, {})
        elif stack is self.nvidia:
            run = programs.run_without_ours([case.binary], stack.environment, self.seconds)
        else:
            run = programs.run_every_way(case, self.build, self.host.environment, self.seconds)
        if self.logs is not None:
            side = "nvidia" if stack.runtime == self.build.nvidia_runtime else "tested"
            log = self.logs / side / (re.sub(r"\W+", "-", str(case))[:200] + ".txt")
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_text("\n".join([*run.transcript, run.trouble, run.errors]))
        return run


def default_build() -> Path:
    return Path(os.environ.get("BUILD_DIR", ROOT / "build"))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/conform", description=__doc__)
    add = parser.add_argument
    add("runtime", nargs="?", type=Path, help="the libcudart.so to check (default: the build's)")
    add(
        "--cuda",
        type=release_name,
        metavar="VERSION",
        help="12, 13, or a release such as 13.2 (default: the library's, or the build's first)",
    )
    for flag, folder, what in (
        ("--static", "static", "the build's libcudart_static.a"),
        ("--takeover", "default", "the takeover of NVIDIA's static runtime"),
        ("--takeover-stripped", "stripped", "the same in stripped files"),
    ):
        add(
            flag,
            action="store_const",
            dest="linked",
            const=folder,
            help=f"check {what}, with the runtime suite",
        )
    add("--only", action="append", default=[], metavar="PREFIX", help="cases that start so: runtime/memory")
    add("--build", type=Path, default=default_build(), metavar="DIR", help="the build tree with the cases")
    add("--cpu", action="store_true", help="use the CPU driver even where there is a GPU")
    add(
        "--live",
        action="store_true",
        help="compare with NVIDIA's runtime on the GPU, not with the references",
    )
    add(
        "--record",
        type=Path,
        metavar="DIR",
        help="as --live, and write NVIDIA's answers to DIR as references",
    )
    add(
        "--record-only",
        action="store_true",
        help="with --record, run NVIDIA's alone, which takes half as long",
    )
    add("--junit", type=Path, metavar="FILE", help="write the verdicts as JUnit XML")
    add("--coverage", type=Path, metavar="FILE", help="write what was proved of each function, as Markdown")
    add("--logs", type=Path, metavar="DIR", help="keep all that each case printed")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N", help="cases at a time")
    add("--timeout", type=positive, default=120, metavar="SECONDS", help="limit for one case (default: 120)")
    options = parser.parse_args(arguments)
    if options.runtime is not None and not options.runtime.is_file():
        parser.error(f"{options.runtime} is not a file")
    if options.record and any(prefix.strip("/").count("/") > 1 for prefix in options.only):
        parser.error("--record writes whole chapters: give --only a suite or a chapter")
    if options.record_only and not options.record:
        parser.error("--record-only needs --record DIR")
    if options.linked and (options.runtime or options.coverage):
        parser.error("--static and --takeover take no library, and cannot count calls for --coverage")
    if options.runtime and not options.cuda:
        named = re.search(r"\.so\.(1[23])\b", options.runtime.resolve().name)
        options.cuda = named[1] if named else None
    return options


def check(options: argparse.Namespace) -> list[Verdict]:
    build = choose_build(options.build, options.cuda)
    gpus = 0 if options.cpu else gpu_count()
    live = options.live or options.record is not None
    if live and not gpus:
        raise SystemExit("--live and --record need a GPU")
    if not gpus and not build.cpu_driver.exists():
        raise SystemExit(f"{build.cpu_driver} is missing: it is built only where there are CUDA 13's headers")
    examiner = CaseRunner(
        build,
        None if options.linked else options.runtime or build.runtime,
        gpus,
        live,
        options.timeout,
        options.logs,
        options.coverage is not None,
        options.record_only,
        options.linked or "static",
    )
    cases = discover(build.folder, options.only, examiner.host.environment)
    if options.linked:
        cases = [case for case in cases if case.has_runtime]
    elif options.runtime is None:  # The programs have our static library inside.
        cases += select(programs.discover(build.folder), options.only)
    for pattern in options.only:
        if not select(cases, [pattern]):
            raise SystemExit(f"no case in {build.folder} matches {pattern!r}; has scripts/build run?")
    if not cases:
        raise SystemExit(f"no case in {build.folder} matches; has scripts/build run?")
    subject = examiner.runtime or build.folder / "compat_tests" / examiner.linked
    against = (
        f"NVIDIA's {build.release}" if live else f"the references of {references.nearest(build.release)}"
    )
    print(f"{len(cases)} cases: {subject} on the {'GPU' if gpus else 'CPU driver'}, against {against}")
    verdicts = judge_all(cases, examiner.judge, options.jobs)
    if options.record:
        in_order = {case: examiner.recorded[case] for case in cases if case in examiner.recorded}
        references.save(options.record, in_order, describe_nvidia(build), build.release)
    if options.coverage:
        matched = {
            case for case, verdict in zip(cases, verdicts, strict=True) if verdict.outcome is Outcome.MATCHED
        }
        source = describe_nvidia(build) if gpus else "the references, on the CPU driver"
        options.coverage.write_text(coverage.report(examiner.spy, matched, source, options.jobs))
    if options.junit:
        write_junit(options.junit, verdicts)
    return verdicts


def main() -> int:
    verdicts = check(parse(None))
    print(summary(verdicts))
    if all(verdict.outcome is Outcome.SKIPPED for verdict in verdicts):
        print("Every case was skipped, so nothing was checked.")
    return 0 if passed(verdicts) else 1


if __name__ == "__main__":
    raise SystemExit(main())
