"""Where ours departs on purpose from one of NVIDIA's releases, and is held to 13.0's answer or its own.

docs/reference/compatibility.md gives the reasons.
"""

import itertools
import re
from collections.abc import Sequence

from . import references
from .cases import Case

_OUTLIVE_A_FAULT_IN_12 = "(cudaGetFuncBySymbol|cudaGetSymbolAddress)"

# The same departures of 12.9, as a random program shows them once any call has reported a fault.
_FAULT = "cudaErrorIllegalAddress"
_AFTER_THE_FAULT = rf"\d+ ({_OUTLIVE_A_FAULT_IN_12}\(.*\) -> cudaSuccess|cudaFuncGetAttributes\(.* set$)"

_ENTRY_POINTS = r"[\w-]+: cudaGetDriverEntryPoint\b|version: (twin\(|plain != per_thread)"

# NVIDIA's gives another attribute's value where the driver has no such mode.
_MODE = "static_cast<int>(attributes.sharedMemoryMode)"
_OWN_ANSWERS = {f"{_MODE} -> 49152": f"{_MODE} -> 0"}

# For each release, a pattern for "chapter: label".
_DEPARTURES = {
    "12.9": rf"after-a-fault: {_OUTLIVE_A_FAULT_IN_12}$|precedence: a used kernel's$",
    "13.2": _ENTRY_POINTS,
    "13.5": _ENTRY_POINTS,
}


def allow_for(case: Case, release: str, expected: Sequence[str]) -> list[str]:
    """NVIDIA's transcript, with the base release's answer in each of those lines."""
    pattern = _DEPARTURES.get(references.nearest(release))
    if pattern is None:
        return list(expected)
    base = {line.rpartition(" -> ")[0]: line for line in references.load(references.FOLDER, case) or []}

    def held_to(line: str) -> str:
        label = line.rpartition(" -> ")[0]
        return (
            base.get(label, line)
            if re.match(pattern, f"{case.chapter}: {label}")
            else _OWN_ANSWERS.get(line, line)
        )

    return [held_to(line) for line in expected]


def in_random_program(release: str, expected: Sequence[str]) -> list[str]:
    """The lines of NVIDIA's transcript where ours departs. No recording has 13.0's answer to put there."""
    if references.nearest(release) != "12.9":
        return []
    faulted = itertools.dropwhile(lambda line: _FAULT not in line, expected)
    return [line for line in faulted if re.match(_AFTER_THE_FAULT, line)]
