"""The answers where ours departs on purpose from one of NVIDIA's releases, and is held to 13.0's instead.

docs/compatibility.md gives the reasons.
"""

import re
from collections.abc import Sequence

from . import references
from .cases import Case

# For each release, a pattern for "chapter: label".
_DEPARTURES = {
    "12.9": r"after-a-fault: (cudaGetFuncBySymbol|cudaGetSymbolAddress)$",
    "13.2": r"[\w-]+: cudaGetDriverEntryPoint\b|version: (twin\(|plain != per_thread)",
}


def allow_for(case: Case, release: str, expected: Sequence[str]) -> list[str]:
    """NVIDIA's transcript, with the base release's answer in each of those lines."""
    pattern = _DEPARTURES.get(references.nearest(release))
    if pattern is None:
        return list(expected)
    base = {line.rpartition(" -> ")[0]: line for line in references.load(references.FOLDER, case) or []}

    def held_to(line: str) -> str:
        label = line.rpartition(" -> ")[0]
        return base.get(label, line) if re.match(pattern, f"{case.chapter}: {label}") else line

    return [held_to(line) for line in expected]
