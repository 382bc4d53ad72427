"""Fetches the pinned npm packages."""

import hashlib
import subprocess
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    name: str
    version: str
    sha256: str


IOS_SDK = "iOS 26.5"
IOS_TYPES = Package(
    "@nativescript/types-ios", "9.1.2", "1c917c0945f304eae6b96d41a623c4c9c875e567d1666fa5a8fd69b0d16c2672"
)
CORE = Package("@nativescript/core", "9.1.2", "29e2af6634027a63004c563c694fb0866ddd36ae80a483ab10b454fa64fccc23")

MACOS_SDK = "macOS 26.2"
MACOS_RUNTIME = Package(
    "@nativescript/macos-node-api", "0.4.0", "fa49477022566ede234db5274ea3a2e1d0b63009db3b1b1c3bc9b8789ad554f6"
)


def verify(package: Package, tarball: bytes) -> None:
    digest = hashlib.sha256(tarball).hexdigest()
    if digest != package.sha256:
        raise ValueError(f"{package.name} {package.version} has the SHA-256 {digest}, not {package.sha256}")


def fetch(package: Package, work: Path) -> Path:
    """Unpacks the package into a new folder in `work`, and returns that folder."""
    folder = work / package.sha256
    folder.mkdir()
    command = ["npm", "pack", "--silent", "--ignore-scripts", f"{package.name}@{package.version}"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    (tarball,) = folder.glob("*.tgz")
    verify(package, tarball.read_bytes())
    subprocess.run(["tar", "-xzf", tarball.name, "--strip-components=1"], cwd=folder, check=True)
    return folder
