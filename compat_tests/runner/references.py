"""Reads and writes recorded transcripts: one file for each chapter, one section for each case.

The base release has whole transcripts. Each other release has a folder, where a section holds a digest of the
transcript, and then the numbered lines that it drops from the base's (-) and adds (+). The digest proves that
the two give back exactly what was recorded, and a base that has changed since leaves the case unverified.
"""

import difflib
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .cases import Case

FOLDER = Path(__file__).resolve().parent.parent / "reference"
BASE = "13.0"
_LATER = ("13.2", "13.5")
_SECTION = "## "


def _file(folder: Path, case: Case) -> Path:
    return folder / case.suite / f"{case.chapter}.txt"


def _sections(path: Path) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in path.read_text().splitlines() if path.exists() else []:
        if line.startswith(_SECTION):
            lines = sections[line.removeprefix(_SECTION)] = []
        elif line:
            lines.append(line)
    return sections


def _digest(transcript: Sequence[str]) -> str:
    return "= " + hashlib.sha256("\n".join(transcript).encode()).hexdigest()[:16]


def _changes(base: Sequence[str], transcript: Sequence[str]) -> Iterable[str]:
    yield _digest(transcript)
    for kind, *span in difflib.SequenceMatcher(None, base, transcript, autojunk=False).get_opcodes():
        if kind != "equal":
            yield from (f"-{i + 1} {base[i]}" for i in range(span[0], span[1]))
            yield from (f"+{i + 1} {transcript[i]}" for i in range(span[2], span[3]))


def _apply(base: Sequence[str], changes: Sequence[str]) -> list[str] | None:
    edits = [line.partition(" ")[::2] for line in changes[1:]]
    dropped = {-int(number) for number, _ in edits}
    transcript = [line for number, line in enumerate(base, start=1) if number not in dropped]
    for number, line in edits:
        if int(number) > 0:
            transcript.insert(int(number) - 1, line)
    return transcript if _digest(transcript) == changes[0] else None


def nearest(release: str) -> str:
    """The recorded release that a build for this one is held to."""
    if release == BASE or (FOLDER / release).is_dir():
        return release
    minor = int(release.partition(".")[2])
    return next((it for it in _LATER if int(it.partition(".")[2]) >= minor), _LATER[-1])


def load(folder: Path, case: Case, release: str = BASE) -> list[str] | None:
    """The case's recorded transcript, if it has one."""
    base = _sections(_file(folder, case)).get(case.name)
    if release == BASE or not case.has_runtime:
        return base
    changes = _sections(_file(folder / release, case)).get(case.name)
    return _apply(base or [], changes) if changes else None


def save(folder: Path, transcripts: Mapping[Case, Sequence[str]], source: str, release: str = BASE) -> None:
    """Rewrites each chapter that the transcripts belong to. `source` says what gave them."""
    files: dict[Path, list[str]] = {}
    for case, transcript in transcripts.items():
        path, lines = _file(folder, case), list(transcript)
        if release != BASE and case.has_runtime:
            base = load(folder if path.exists() else FOLDER, case)
            path, lines = _file(folder / release, case), list(_changes(base or [], transcript))
        chapter = files.setdefault(path, [f"# Recorded from {source}. Do not edit."])
        chapter += ["", _SECTION + case.name, *lines]
    for path, lines in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n")
