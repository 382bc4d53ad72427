"""Writes the two tables. src/system/api/README.md describes their format."""

import string
from collections import defaultdict

from model import Interface, Release, Sdk
from spelling import flattened

DIGITS = string.digits + string.ascii_uppercase + string.ascii_lowercase


def class_id(number: int) -> str:
    high, low = divmod(number, len(DIGITS))
    return (class_id(high) if high else "") + DIGITS[low]


def release_text(release: Release) -> str:
    return ".".join(map(str, release))


def platform_letter(on_ios: bool, on_macos: bool) -> str:
    if on_ios and on_macos:
        return "b"
    return "i" if on_ios else "m"


def as_text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in sorted(lines))


class Writer:
    def __init__(self, ios: Sdk, macos: Sdk) -> None:
        self.ios = ios
        self.macos = macos
        self.ids = {name: class_id(number) for number, name in enumerate(sorted(ios.classes | macos.classes))}

    def classes(self) -> str:
        lines = [f"#i {self.ios.name}", f"#m {self.macos.name}"]
        for name in self.ids:
            ios, macos = self.ios.classes.get(name), self.macos.classes.get(name)
            if ios and macos and (ios.superclass, ios.framework) == (macos.superclass, macos.framework):
                lines.append(self.class_line(ios, "b"))
                continue
            if ios:
                lines.append(self.class_line(ios, "i"))
            if macos:
                lines.append(self.class_line(macos, "m"))
        return as_text(lines)

    def class_line(self, cls: Interface, platforms: str) -> str:
        since = "private" if cls.is_private else release_text(cls.since)
        return f"{cls.name} {platforms} {self.ids[cls.name]} {cls.superclass or '-'} {cls.framework} {since}".rstrip()

    def selectors(self) -> str:
        owners: dict[str, list[str]] = defaultdict(list)
        for name, identifier in self.ids.items():
            ios = self.ios.classes.get(name, Interface(name))
            macos = self.macos.classes.get(name, Interface(name))
            for method in sorted(ios.methods | macos.methods):
                owner = platform_letter(method in ios.methods, method in macos.methods) + method.side + identifier
                if ios.methods.get(method, ()) > ios.since:
                    owner += "@" + release_text(ios.methods[method])
                owners[method.selector].append(owner)

        selectors = set(owners) | self.ios.unowned | self.macos.unowned
        for protocol in [*self.ios.protocols.values(), *self.macos.protocols.values()]:
            selectors.update(method.selector for method in protocol.methods)
        # A search finds the flattened line anyway, so an exact one that has no owners would add nothing.
        needed = [each for each in selectors if each in owners or not is_covered(each, selectors)]
        return as_text([" ".join([selector, *owners.get(selector, [])]) for selector in needed])


def is_covered(selector: str, selectors: set[str]) -> bool:
    return flattened(selector) != selector and flattened(selector) in selectors
