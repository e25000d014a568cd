"""The programs of scenes, and what `opencudart check` says of them."""

import re
from pathlib import Path

from workbench import BUILD, opencudart

HERE = Path(__file__).resolve().parent
RACES, RACES_DEBUG, OTHER_KINDS, OBSERVED = (
    BUILD / "cpu_driver/checkers/tests" / name for name in ("races", "races_debug", "other_kinds", "observed")
)
CLEAN = "opencudart: no findings\n"


def scenes_of(program):
    return opencudart("run", "--cpu", program).stdout.splitlines()


def kinds_in(result):
    summary = re.split(r"(?m)^opencudart: \d+ findings?.*\n", result.stderr)[1:]
    return set(re.findall(r"(?m)^  ([a-z-]+) +(?:once|[\d,]+ times)", "".join(summary)))


def marked(mark):
    """FILE:LINE of the line that ends with this comment."""
    [place] = (
        f"{file.name}:{number}"
        for file in HERE.glob("*.cu*")
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if line.endswith(f"// {mark}")
    )
    return place


def lines_like(*lines):
    """A pattern for these lines in a row, in which * stands for any text."""
    return "(?m)^" + "".join(re.escape(line).replace(r"\*", ".*") + "\n" for line in lines)
