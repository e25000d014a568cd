"""What the compiler cannot see of the public headers: defaults, the order of fields, and missing pins."""

import functools
import json
import re
import unittest
from collections import Counter
from pathlib import Path

from frozen import BUILD, HERE, ROOT, Promise, output, released

FUNCTIONS = ("function", "prototype")
TYPES = ("class", "struct", "union", "enum")

# Users meet the members of these bases under another name.
PUBLIC_BASES = {"detail::Held": "Held", "detail::Memory": "AnySlice", "detail::Box": "Region"}

# Only the library can make the arguments of these constructors, or use the answers of these friends.
FOR_THE_LIBRARY = re.compile(
    r"\((detail::(Hold|HostMemory)|std::same_as<\w+> auto|std::shared_ptr<const Parts>) "
)
FRIENDS = ("as_argument", "fingerprint_of")


class Declaration:
    def __init__(self, tag):
        self.tag = tag
        self.kind = tag["kind"]
        self.name = re.sub(r"^operator (?=\W)", "operator", tag["name"])
        self.signature = tag.get("signature", "")
        scope = re.sub(r"^opencudart(::driver)?(::)?", "", tag.get("scope", ""))
        self.scope = PUBLIC_BASES.get(scope, scope)
        self.full_name = f"{self.scope}::{self.name}".removeprefix("::")
        self.is_constructor = self.name == scope.rpartition("::")[2]
        self.is_in_a_base = scope in PUBLIC_BASES

    def is_public(self):
        is_hidden = (
            self.tag.get("access") in ("private", "protected") or self.tag.get("scopeKind") == "function"
        )
        if is_hidden or "detail" in self.scope.split("::") or self.name in FRIENDS:
            return False
        if self.is_constructor:
            return not (self.is_in_a_base or FOR_THE_LIBRARY.match(self.signature))
        return True

    def is_special(self):
        """Every class has these unless it says otherwise, so calls.cpp holds them by their effect."""
        is_generated = re.search("default|delete", self.tag.get("properties", ""))
        return (self.is_constructor and is_generated) or self.name.startswith("~") or self.name == "operator="

    def default_arguments(self):
        """The place and the text of each. A comma inside brackets ends no parameter."""
        flat = re.sub(r"<[^()=]*?>", "", self.signature[1 : self.signature.rindex(")")])
        parameters = re.split(r",(?![^{(]*[})])", flat)
        for number, parameter in enumerate(parameters, 1):
            if "=" in parameter:
                yield number, parameter.partition("=")[2].replace(" (", "(")

    def initial_value(self):
        text = "".join(Path(self.tag["path"]).read_text().splitlines(keepends=True)[self.tag["line"] - 1 :])
        return " ".join(re.search(rf"(?s)\b{self.name}\b(.*?);", text)[1].split())


@functools.cache
def declarations():
    flags = ["--output-format=json", "--language-force=C++", "--kinds-C++=+p-dhn", "--sort=no", "-f", "-"]
    flags += ["--fields=+aSKn", "--fields-C++=+{properties}"]
    lines = output("ctags-universal", *flags, *sorted(ROOT.glob("include/**/*.h*"))).splitlines()
    return [it for it in (Declaration(json.loads(line)) for line in lines) if it.is_public()]


class DefaultsAndOrder(Promise, unittest.TestCase):
    """A change of either would compile, and give callers another meaning."""

    def setUp(self):
        self.frozen = released("defaults_and_order.txt")
        lines, fields = Counter(), Counter()
        for it in declarations():
            if it.kind == "member":
                fields[it.scope] += 1
                lines[f"{it.scope}, field {fields[it.scope]}: {it.name} {it.initial_value()}".strip()] += 1
            elif it.kind in FUNCTIONS:
                lines.update(f"{it.full_name}, argument {n} = {value}" for n, value in it.default_arguments())
        self.found = set(lines)
        self.found |= {
            f"{line}, in overload {n + 1}" for line, count in lines.items() for n in range(1, count)
        }


class Pins(unittest.TestCase):
    def test_the_c_function_answers(self):
        self.assertRegex(output(BUILD / "runtime/tests/interface/released_headers"), r"^\d+\.\d+\.\d+\n$")

    def test_all_that_is_public_is_frozen(self):
        text = "".join(file.read_text() for file in [HERE / "pins.hpp", *HERE.glob("*.cpp")])
        text = re.sub(r"(?<=\w)(?<!operator)<[\w:]*>", "", text)
        pinned = Counter(["opencudart_version"])  # In from_c.c.
        pinned.update(re.findall(r"\b(?:FUNCTION|ALIAS|CONSTANT|ENUMERATOR|ATTRIBUTE)\(\s*([\w:]+),", text))
        pinned.update(map("::".join, re.findall(r"\b(?:METHOD|FIELD)\(\s*([\w:]+),\s+([^,]+),", text)))
        pinned.update(f"{name}::{name}" for name in re.findall(r"\bCONSTRUCTOR\((\w+)", text))
        pinned["Attribute::key"] = pinned["DeviceAttribute::key"]
        pinned["AnySlice"] = pinned["AnySlice::raw"]

        # Each overload needs a line of its own.
        members = (it for it in declarations() if it.kind not in TYPES and not it.is_special())
        lacking = sorted((Counter(it.full_name for it in members) - pinned).elements())
        words = set(re.findall(r"\w+", text))
        lacking += [it.full_name for it in declarations() if it.kind in TYPES and it.name not in words]
        self.assertEqual(lacking, [], "these are new. If they are meant to be public, pin them")
