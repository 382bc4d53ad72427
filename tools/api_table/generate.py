#!/usr/bin/env python3
"""Regenerates the tables of Apple's public API in src/system/api. Needs npm and tar."""

import argparse
import tempfile
from pathlib import Path

import adoption
import ios
import macos
import nativescript
import packages
import typescript
from getters import Getters
from model import Sdk
from supplement import Supplement
from writer import Writer

HERE = Path(__file__).resolve().parent
SIZE_LIMIT = 2_850_000  # The tables are built into the program.


def read_macos(package: Path) -> Sdk:
    (binary,) = package.glob("build/*/*/macos-arm64/NativeScript.framework/Versions/[0-9]*/NativeScript")
    return macos.build(packages.MACOS_SDK, binary.read_bytes(), typescript.read_folder(package / "types"))


def read_ios(package: Path, macos_sdk: Sdk, supplement: Supplement) -> Sdk:
    declarations = typescript.read_folder(package / "lib" / "ios" / "objc-x86_64")
    apples = [declaration for declaration in declarations if declaration.module not in nativescript.MODULES]
    return ios.Builder(packages.IOS_SDK, macos_sdk, Getters(macos_sdk, supplement.getters())).build(apples)


def read_sdks(catscan: Path, work: Path) -> tuple[Sdk, Sdk]:
    supplement = Supplement.parse((HERE / "supplement.toml").read_text("utf-8"))
    macos_sdk = read_macos(packages.fetch(packages.MACOS_RUNTIME, work))
    ios_sdk = read_ios(packages.fetch(packages.IOS_TYPES, work), macos_sdk, supplement)
    nativescript.remove(ios_sdk, nativescript.own_categories(catscan, packages.fetch(packages.CORE, work)))
    supplement.apply(ios_sdk, "ios")
    supplement.apply(macos_sdk, "macos")
    adoption.add_required_methods(ios_sdk)
    ios.restore_overrides(ios_sdk, macos_sdk)
    adoption.add_required_methods(macos_sdk)
    return ios_sdk, macos_sdk


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catscan", type=Path, help="a catscan program, to list NativeScript's own categories")
    parser.add_argument("--output", type=Path, default=HERE.parents[1] / "src" / "system" / "api", metavar="FOLDER")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as work:
        sdks = read_sdks(arguments.catscan.resolve(), Path(work))
    for sdk in sdks:
        methods = sum(len(cls.methods) for cls in sdk.classes.values())
        print(f"{sdk.name}: {len(sdk.classes):,} classes with {methods:,} methods, {len(sdk.protocols):,} protocols")

    writer = Writer(*sdks)
    tables = {"classes.txt": writer.classes(), "selectors.txt": writer.selectors()}
    size = sum(map(len, tables.values()))
    if size > SIZE_LIMIT:
        raise SystemExit(f"The tables take {size:,} bytes, and the limit is {SIZE_LIMIT:,}.")
    for name, text in tables.items():
        (arguments.output / name).write_bytes(text.encode("ascii"))
        print(f"{name}: {len(text):,} bytes")


if __name__ == "__main__":
    main()
