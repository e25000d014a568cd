"""Runs cases behind harness/spy.cpp, to learn which calls they make and which of those they would miss."""

import re
from dataclasses import dataclass, field
from enum import Enum
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from .cases import Case, Run
from .stack import Build, Stack

# Nearly any call may bind a context. Only for these is that the point.
_CHOOSES_A_DEVICE = re.compile(r"Set\w*Devices?$")


class Ending(Enum):
    SUCCEEDS = "succeeds"
    BINDS = "binds"  # Succeeds, and gives its thread a context.
    FAILS = "fails"


class Call(NamedTuple):
    function: str
    place: str  # Where in the case it was made.
    ending: Ending


@dataclass(frozen=True)
class WatchedRun:
    run: Run
    calls: frozenset[Call]

    def skippable_places(self, function: str) -> set[str]:
        """Those where a skip takes away the function's own effect, and not an error or a context."""
        allowed = {Ending.SUCCEEDS, Ending.BINDS} if _CHOOSES_A_DEVICE.search(function) else {Ending.SUCCEEDS}
        calls = [call for call in self.calls if call.function == function]
        return {call.place for call in calls} - {call.place for call in calls if call.ending not in allowed}


@dataclass
class Spy:
    build: Build
    stack: Stack
    seconds: float
    watched: dict[Case, WatchedRun] = field(default_factory=dict)

    def watch(self, case: Case) -> Run:
        with NamedTemporaryFile("r", prefix="calls-") as notes:
            run = self._run(case, COMPAT_CALLS=notes.name)
            calls = frozenset(Call(name, place, Ending(end)) for name, place, end in map(str.split, notes))
        self.watched[case] = WatchedRun(run, calls)
        return run

    def is_missed(self, function: str, case: Case) -> bool:
        """Whether a watched case goes otherwise when the function's good calls succeed and do nothing."""
        before = self.watched[case]
        run = self._run(case, COMPAT_SKIP=" ".join([function, *before.skippable_places(function)]))
        if run.timed_out:  # A busy machine can do that too, so only the lines that came count.
            return run.transcript != before.run.transcript[: len(run.transcript)]
        return bool(run.trouble) or run.transcript != before.run.transcript

    def _run(self, case: Case, **settings: str) -> Run:
        library = self.build.folder / "compat_tests/libcompat_spy.so"
        return self.stack.run(case, self.seconds, {"LD_PRELOAD": str(library), **settings})
