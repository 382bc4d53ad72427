"""Applies supplement.toml: what the packages lack or get wrong."""

import tomllib
from dataclasses import dataclass
from typing import Any

from model import Interface, Method, Release, Sdk, parse_release
from spelling import flattened


def parse_methods(words: str) -> dict[Method, Release]:
    """Each word is a side, a selector and perhaps a release: +stringWithFormat: or -copy@16.4."""
    methods = {}
    for word in words.split():
        selector, _, release = word[1:].partition("@")
        if word[0] not in "-+":
            raise ValueError(f"{word} has no side")
        methods[Method("+" if word[0] == "+" else "-", selector)] = parse_release(release or "0")
    return methods


@dataclass
class Supplement:
    tables: dict[str, Any]

    @staticmethod
    def parse(text: str) -> "Supplement":
        return Supplement(tomllib.loads(text))

    def getters(self) -> dict[str, str]:
        """Maps "UIView.hidden" to "isHidden"."""
        return {
            f"{owner}.{word.partition('=')[0]}": word.rpartition("=")[2]
            for owner, words in self.tables["getters"].items()
            for word in words.split()
        }

    def apply(self, sdk: Sdk, platform: str) -> None:
        """`platform` is "ios" or "macos"."""
        for cls in sdk.classes.values():
            cls.framework = self.tables["frameworks"].get(cls.framework, cls.framework)
        for name, words in self.tables["required"].items():
            add_methods(sdk.protocols[name], parse_methods(words))
            sdk.protocols[name].optional -= parse_methods(words).keys()
        for section in ("both", platform):
            disown(sdk, tuple(self.tables["informal"].get(section, "").split()))
        for section in ("both", platform):
            for name, words in self.tables["methods"][section].items():
                add_methods(sdk.classes[name], parse_methods(words))
        for framework, subclasses in self.tables["private"].items():
            for superclass, names in subclasses.items():
                for name in names.split():
                    sdk.classes[name] = Interface(name, framework, superclass, is_private=True)
        for words in self.tables["unowned"].values():
            sdk.unowned.update(words.split())


def disown(sdk: Sdk, prefixes: tuple[str, ...]) -> None:
    root = sdk.classes["NSObject"]
    for method in [method for method in root.methods if method.selector.startswith(prefixes)]:
        del root.methods[method]
        sdk.unowned.add(method.selector)


def add_methods(owner: Interface, methods: dict[Method, Release]) -> None:
    for method, since in methods.items():
        recorded = owner.methods.pop(Method(method.side, flattened(method.selector)), ())
        owner.methods[method] = max(recorded, since)
