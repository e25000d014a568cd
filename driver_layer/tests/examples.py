"""examples.py PAGE SAMPLE OUTPUT: makes a test case of each C++ example on the page."""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^(?:<!-- needs (.+) -->\n)?```cpp\n((?s:.*?))^```$", re.MULTILINE)


def main(page: Path, sample: Path, output: Path) -> None:
    text = page.read_text()
    whole_program, *examples = BLOCK.finditer(text)
    if whole_program[2] != sample.read_text():
        raise SystemExit(f"the first example in {page} is no longer {sample}")

    source = '#include "driver_layer/tests/examples.hpp"\n'
    for example in examples:
        line = text.count("\n", 0, example.start(2)) + 1
        source += f'TEST_CASE_FIXTURE(Given, "line {line}" * doctest::test_suite("examples")) {{\n'
        if need := example[1]:
            source += f'SKIP_UNLESS(has_{need.replace(" ", "_").lower()}(), "{need}");\n'
        source += f'#line {line} "{page}"\n{example[2]}}}\n'
    output.write_text(source)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
