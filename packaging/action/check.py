"""Runs a command under `opencudart check`, and prints each finding as an annotation for GitHub."""

import argparse
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote


def escaped(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda match: f"%{ord(match[0]):02X}", text)


def annotation(result: dict[str, Any]) -> str:
    properties = {"title": f"opencudart: {result['ruleId']}"}
    for location in result.get("locations", []):
        place = location["physicalLocation"]
        properties["file"] = unquote(place["artifactLocation"]["uri"]).removeprefix("file://")
        properties["line"] = str(place["region"]["startLine"])
    message = re.sub(r"([{}])\1|\\([][])", r"\1\2", result["message"]["text"])  # SARIF's own escapes.
    listed = ",".join(f"{name}={escaped(value, ':,')}" for name, value in properties.items())
    return f"::error {listed}::{escaped(message.strip())}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opencudart")
    parser.add_argument("results", type=Path, help="the folder for findings.sarif and kernels.info")
    parser.add_argument("--flags", type=shlex.split, default=[])
    parser.add_argument("--command", required=True)
    options = parser.parse_args()

    options.results.mkdir(parents=True, exist_ok=True)
    findings = options.results / "findings.sarif"
    findings.unlink(missing_ok=True)
    outputs = [f"--sarif={findings}", f"--coverage={options.results / 'kernels.info'}"]
    shell = ["bash", "-eo", "pipefail", "-c", options.command]
    status = subprocess.call([options.opencudart, "check", *outputs, *options.flags, "--", *shell])
    if findings.exists():
        for result in json.loads(findings.read_text())["runs"][0]["results"]:
            if "suppressions" not in result:
                print(annotation(result))
    return status


if __name__ == "__main__":
    sys.exit(main())
