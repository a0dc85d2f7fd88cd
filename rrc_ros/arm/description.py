"""Robot descriptions: from a URDF or xacro file to Pinocchio's models, with errors in words."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from xml.etree import ElementTree

import numpy as np
import xacro
from numpy.typing import NDArray
from xacro import substitution_args

from rrc_ros.arm.other_joints import OtherJoints
from rrc_ros.arm.packages import Packages
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.errors import InputError

UNWRAPPED_LIMIT = 4 * np.pi
"""How far a continuous joint may turn either way [rad]."""

_XACRO = re.compile(r"\{.*ros\.org.*xacro\}")
_SRDF_TAGS = ("disable_collisions", "enable_collisions", "disable_default_collisions")


def read_description(path: Path, profile: RobotProfile) -> str:
    """The URDF in a file, or the one that a `.xacro` file expands to for this profile."""
    if path.suffix != ".xacro":
        try:
            return ElementTree.tostring(ElementTree.parse(path).getroot(), encoding="unicode")
        except (OSError, ElementTree.ParseError) as error:
            raise InputError(f"Cannot read {path} as XML: {error}.") from error
    mappings = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in profile.xacro_args.items()
    }
    try:
        with _finding(Packages(profile)):
            return str(xacro.process_file(str(path), mappings=mappings).toxml())
    except Exception as error:  # xacro passes on whatever the file's expressions raise.
        cause: object = error
        while inner := getattr(cause, "exc", None):
            cause = inner
        if isinstance(cause, InputError):
            raise InputError(f"Cannot read {path}: {cause}.") from error
        raise InputError(
            f"Cannot read {path}: {error}. Mend the file or its `xacro_args`."
        ) from error


def with_srdf(urdf: str, profile: RobotProfile) -> str:
    """`urdf` with what the profile's SRDF says of collisions, so that it travels with it."""
    if profile.srdf is None or any(f"<{tag}" in urdf for tag in _SRDF_TAGS):
        return urdf
    try:
        root = ElementTree.fromstring(urdf)
    except ElementTree.ParseError:
        return urdf  # `Arm` says what is wrong.
    srdf = ElementTree.fromstring(read_description(profile.srdf, profile))
    links = {link.get("name") for link in root.findall("link")}
    said = [element for element in srdf if element.tag in _SRDF_TAGS]
    named = [{name for key, name in each.items() if key.startswith("link")} for each in said]
    if not any(names and names <= links for names in named):
        raise InputError(f"{profile.srdf} disables no collisions between links of {profile.name}.")
    root.extend(said)
    return ElementTree.tostring(root, encoding="unicode")


def exempt_pairs(urdf: str) -> set[frozenset[str]]:
    """The links that `with_srdf` has said need no test against each other."""
    root = ElementTree.fromstring(urdf)
    disabled, enabled = (
        {frozenset((each.get("link1", ""), each.get("link2", ""))) for each in root.findall(tag)}
        for tag in _SRDF_TAGS[:2]
    )
    by_default = {
        frozenset((each.get("link", ""), other.get("name", "")))
        for each in root.findall(_SRDF_TAGS[2])
        for other in root.findall("link")
    }
    return disabled | (by_default - enabled)


@contextmanager
def _finding(packages: Packages) -> Iterator[None]:
    """Answer `$(find ...)` from `packages`. xacro has no hook for it, and asks only ROS's index."""

    def use(find: object) -> None:
        substitution_args._eval_find = substitution_args._eval_dict["find"] = find

    original = substitution_args._eval_find
    use(lambda name: str(packages.find(name)))
    try:
        yield
    finally:
        use(original)


def keep_only(root: ElementTree.Element, profile: RobotProfile) -> NDArray[np.bool_]:
    """Lock all other joints and give continuous ones limits; return which were continuous."""
    names = profile.joints
    if any(_XACRO.match(element.tag) for element in root.iter()):
        raise InputError("it is xacro; give its file the ending .xacro")
    joints = {joint.get("name", ""): joint for joint in root.findall("joint")}
    turning = [n for n, joint in joints.items() if joint.get("type") in ("revolute", "continuous")]
    for name in names:
        if name not in turning:
            raise InputError(
                f"it has no revolute joint {name!r}. "
                f"Take the profile's `joints` from: {', '.join(turning) or 'none'}"
            )
    continuous = np.array([joints[name].get("type") == "continuous" for name in names])
    others = OtherJoints(root, profile)
    others.check()
    others.lock()
    for joint in map(joints.__getitem__, names):
        if joint.get("type") == "continuous":
            limit = joint.find("limit")
            if limit is None:
                limit = ElementTree.SubElement(joint, "limit", effort="1e3", velocity="1e3")
            limit.attrib.update(lower=str(-UNWRAPPED_LIMIT), upper=str(UNWRAPPED_LIMIT))
        joint.set("type", "revolute")
    return continuous


@contextmanager
def parser_errors() -> Iterator[None]:
    """Raise as `InputError` what the C++ parser prints, which is its only account of a fault.

    It drops an element that it cannot read, such as a collision shape, and carries on.
    """
    failure = None
    with TemporaryFile("w+", errors="replace") as log:
        terminal = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield
        except (ValueError, RuntimeError) as error:
            failure = error
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)
        log.seek(0)
        faults = re.findall(r"^Error: +(.*?)\.?$", log.read(), re.MULTILINE)
    if faults or failure:
        raise InputError("; ".join(faults[:2]) or str(failure).strip().rstrip("."))
