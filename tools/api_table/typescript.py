"""Reads the classes and protocols in NativeScript's .d.ts files, which put each member on a line of its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from model import Release, Side, parse_release

OPENING = re.compile(r"(?:declare )?(class|interface|var) (\w+)(.*) \{$")
SINCE = re.compile(r"\s*\* @since ([\d.]+)")
MEMBER = re.compile(r"\s+(static )?(readonly |get )?(\w+)(\?)?(?:<[^(]*>)?([:(].*);(?: // inherited from (\w+))?$")


@dataclass
class Member:
    name: str
    side: Side
    arguments: int | None
    """None for a property."""
    since: Release
    is_readonly: bool
    is_optional: bool
    is_boolean: bool
    inherited_from: str


@dataclass
class Declaration:
    kind: str
    """A protocol is an "interface" for its instance members and a "var" for its class methods."""
    name: str
    module: str
    since: Release
    extends: list[str]
    implements: list[str]
    members: list[Member] = field(default_factory=list)


def without_brackets(text: str) -> str:
    """Removes all that is nested in brackets, so that the commas left are those of the outermost list."""
    kept = []
    depth = 0
    for character in text.replace("=>", ""):
        if character in "(<[{":
            depth += 1
        elif character in ")>]}":
            depth -= 1
            if depth < 0:
                break
        elif depth == 0:
            kept.append(character)
    return "".join(kept)


def names_after(keyword: str, heading: str) -> list[str]:
    found = re.search(rf"\b{keyword} (\w+(?:, \w+)*)", without_brackets(heading))
    return found[1].split(", ") if found else []


def parse_member(line: str, kind: str, since: Release) -> Member | None:
    """None for what only TypeScript has: subscripts, iterators, constructors (each is also an init method)."""
    found = MEMBER.match(line)
    if not found:
        return None
    static, readonly, name, optional, rest, inherited_from = found.groups()
    if name == "constructor" or (kind == "var" and name == "prototype"):
        return None
    is_method = rest.startswith("(") and readonly != "get "
    return Member(
        name=name,
        side="+" if static or kind == "var" else "-",
        arguments=without_brackets(rest[1:]).count(":") if is_method else None,
        since=since,
        is_readonly=bool(readonly),
        is_optional=bool(optional),
        is_boolean=rest == ": boolean",
        inherited_from=inherited_from or "",
    )


def parse(text: str, module: str) -> Iterator[Declaration]:
    current: Declaration | None = None
    since: Release = ()
    for line in text.splitlines():
        if found := SINCE.match(line):
            since = parse_release(found[1])
        if line.lstrip().startswith(("/*", "*")):
            continue
        if found := OPENING.match(line):
            kind, name, heading = found.groups()
            extends, implements = names_after("extends", heading), names_after("implements", heading)
            current = Declaration(kind, name, module, since, extends, implements)
        elif current and line.startswith("}"):
            yield current
            current = None
        elif current and (member := parse_member(line, current.kind, since)):
            current.members.append(member)
        since = ()


def read_folder(folder: Path) -> list[Declaration]:
    """Each file is named for its module: objc!UIKit.d.ts or AppKit.d.ts."""
    return [
        declaration
        for path in sorted(folder.glob("*.d.ts"))
        for declaration in parse(path.read_text("utf-8"), path.name.removeprefix("objc!").removesuffix(".d.ts"))
    ]
