"""Removes NativeScript's own classes and categories, which its iOS types mix in with Apple's."""

import json
import re
import subprocess
from pathlib import Path

from model import Method, Sdk, Side
from spelling import flattened

MODULES = {"NSCWinterTC", "NativeScriptEmbedder", "NativeScriptUtils", "TNSWidgets", "nsswiftsupport"}
CATEGORY = re.compile(r"^@interface (\w+) *\(\w+\)(.*?)^@end", re.MULTILINE | re.DOTALL)
METHOD = re.compile(r"^([-+])([^;]*);", re.MULTILINE)

CategoryMethods = list[tuple[str, Method]]


def compiled_categories(catscan: Path, frameworks: list[Path]) -> CategoryMethods:
    command = [str(catscan), "categories", "--format", "json", *map(str, frameworks)]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    lists: dict[Side, str] = {"-": "instance_methods", "+": "class_methods"}
    return [
        (category["class"], Method(side, method["selector"]))
        for image in report["images"]
        for category in image["categories"]
        for side, key in lists.items()
        for method in category[key]
    ]


def declared_categories(header: str) -> CategoryMethods:
    """For the categories that ship as source."""
    found = []
    for cls, body in CATEGORY.findall(header):
        for side, declaration in METHOD.findall(body):
            without_types = re.sub(r"\([^)]*\)", " ", declaration)
            selector = "".join(re.findall(r"\w+:", without_types)) or without_types.split()[0]
            found.append((cls, Method(side, selector)))
    return found


def own_categories(catscan: Path, core: Path) -> CategoryMethods:
    """`core` is the unpacked @nativescript/core."""
    folder = core / "platforms" / "ios"
    found = compiled_categories(catscan, sorted(folder.glob("*.xcframework")))
    for header in sorted(folder.glob("src/*.h")):
        found += declared_categories(header.read_text("utf-8"))
    return found


def remove(sdk: Sdk, methods: CategoryMethods) -> None:
    for cls, (side, selector) in methods:
        sdk.classes[cls].methods.pop(Method(side, flattened(selector)), None)
