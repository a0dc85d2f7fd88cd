"""Where the ROS packages that a description names are, with or without a sourced workspace."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from rrc_ros.arm.profile import RobotProfile
from rrc_ros.errors import InputError
from rrc_ros.resources import SHARE

DEPTH = 5
"""How many folders down from one in the profile a package may be."""

_IN_PACKAGE = re.compile(r"(?:package://|(?:file://)?\$\(find\s+)([^/)\s]+)\s*\)?/+(.*)")


class Packages:
    """Looks in the profile's `packages`, around its URDF, and then in the sourced workspaces."""

    def __init__(self, profile: RobotProfile) -> None:
        self._folders = profile.packages
        self._here = profile.urdf.parent if profile.urdf else Path.cwd()

    def find(self, name: str) -> Path:
        """The folder that `$(find name)` and `package://name` stand for."""
        for folder in self._candidates(name):
            if folder.is_dir():
                return folder
        raise InputError(
            f"there is no package {name!r} here; list the folder that holds it under `packages` "
            "in the profile, or source its workspace"
        )

    def file(self, address: str) -> Path:
        """The file at a mesh's address: in a package, absolute, or relative to the URDF."""
        if match := _IN_PACKAGE.fullmatch(address):
            # A folder may have the name and not the files, as a Python package's has.
            paths = (folder / match[2] for folder in self._candidates(match[1]))
            path = next(filter(Path.is_file, paths), None) or self.find(match[1]) / match[2]
        else:
            path = self._here / address.removeprefix("file://")
        for spelling in (path, Path(unquote(str(path)))):
            if spelling.is_file():
                return spelling
        raise InputError(f"there is no file {path}")

    def _candidates(self, name: str) -> Iterator[Path]:
        if name in self._listed:
            yield self._listed[name]
        # Descriptions are often copied without their package.xml.
        yield from (folder for folder in self._folders if folder.name == name)
        yield from (folder / name for folder in (*self._folders, self._here))
        around = (self._here, *self._here.parents)
        yield from (folder for folder in around if _package_name(folder) == name)
        for variable, below in (("AMENT_PREFIX_PATH", "share"), ("ROS_PACKAGE_PATH", "")):
            prefixes = filter(None, os.environ.get(variable, "").split(os.pathsep))
            yield from (Path(prefix, below, name) for prefix in prefixes)
        yield from (folder for folder in around if folder.name == name)
        if name == "rrc_ros":  # For a copy of a shipped URDF.
            yield SHARE

    @cached_property
    def _listed(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for folder in self._folders:
            if not folder.is_dir():
                raise InputError(f"`packages` lists {folder}, which is not a folder")
            for name, package in _packages_in(folder, DEPTH):
                found.setdefault(name, package)
        return found


def _packages_in(folder: Path, depth: int) -> Iterator[tuple[str, Path]]:
    if name := _package_name(folder):
        yield name, folder
    elif depth:
        for inner in sorted(folder.glob("[!.]*")):
            if os.access(inner, os.X_OK) and inner.is_dir() and not any(inner.glob("*_IGNORE")):
                yield from _packages_in(inner, depth - 1)


def _package_name(folder: Path) -> str:
    try:
        return ElementTree.parse(folder / "package.xml").findtext("name", "").strip()
    except (OSError, ElementTree.ParseError):
        return ""
