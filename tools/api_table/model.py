"""The records that the readers produce and the writer consumes."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Side = Literal["-", "+"]
Release = tuple[int, ...]
"""(16, 4) for 16.4 and (16,) for 16.0. Empty if no release is recorded, which sorts first."""


class Method(NamedTuple):
    side: Side
    selector: str
    """Exact ("hitTest:withEvent:"), or flattened ("hitTestWithEvent/2") if the places of its colons are unknown."""


@dataclass
class Interface:
    """A class or a protocol."""

    name: str
    framework: str = ""
    superclass: str = ""
    since: Release = ()
    is_private: bool = False
    protocols: list[str] = field(default_factory=list)
    methods: dict[Method, Release] = field(default_factory=dict)
    optional: set[Method] = field(default_factory=set)
    """Those of a protocol's methods that an adopter may leave out."""
    getters: dict[str, str] = field(default_factory=dict)
    """The getter of each property, where the source gives it."""


@dataclass
class Sdk:
    name: str
    classes: dict[str, Interface] = field(default_factory=dict)
    protocols: dict[str, Interface] = field(default_factory=dict)
    unowned: set[str] = field(default_factory=set)
    """Selectors that are, or may be, public, but that no class is known to implement."""

    def interfaces(self) -> list[Interface]:
        return [*self.classes.values(), *self.protocols.values()]

    def superclasses(self, cls: Interface) -> list[Interface]:
        """Nearest first."""
        if not cls.superclass:
            return []
        parent = self.classes[cls.superclass]
        return [parent, *self.superclasses(parent)]

    def adopted(self, adopter: Interface) -> list[Interface]:
        """The protocols that `adopter` names, and those that they name in turn."""
        named = [self.protocols[name] for name in adopter.protocols if name in self.protocols]
        return named + [indirect for protocol in named for indirect in self.adopted(protocol)]


def parse_release(text: str) -> Release:
    parts = [int(part) for part in text.split(".")]
    while parts and parts[-1] == 0:
        parts.pop()
    return tuple(parts)
