"""The joints of a URDF that are not the arm's: lifts, rails, fingers and other machines."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import pinocchio as pin

from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

FINGER_STEPS, MOST_FINGER_POSES = 7, 400
"""A finger's joints are each tried in this many positions, or fewer to stay within the second."""

_TURNING, _SLIDING = ("revolute", "continuous"), "prismatic"


class FingerJoint(NamedTuple):
    """A joint of the gripper, which stands at `factor` times the leading joint, plus `offset`.

    Attributes:
        links: Those that it moves and no further finger joint does. The first is its child.
        parent: The finger joint that carries it, or None if the arm's last body does.
        axis: In its child's frame, shape (3,).
        locked: Its position in the arm's model [m or rad].
    """

    name: str
    links: tuple[str, ...]
    parent: str | None
    slides: bool
    axis: Array
    factor: float
    offset: float
    locked: float


class OtherJoints:
    """Each stands where the profile's `locked` says, or follows the joint that it mimics.

    A finger, which is any joint beyond the arm's last that does not carry the tool link, needs no
    entry: its shape then covers its whole range. Nor does a joint that moves no shape.
    """

    def __init__(self, root: Element, profile: RobotProfile) -> None:
        self._profile = profile
        self._links = {link.get("name", ""): link for link in root.findall("link")}
        self._above = {_link(joint, "child"): joint for joint in root.findall("joint")}
        self._joints = {
            joint.get("name", ""): joint
            for joint in root.findall("joint")
            if joint.get("type") != "fixed" and joint.get("name") not in profile.joints
        }
        self._carrying = {joint.get("name") for joint in self._path(profile.tool.link)}

    def check(self) -> None:
        """Refuse a `locked` that is wrong, or that leaves out a joint which matters."""
        for name, position in self._profile.locked.items():
            if name not in self._joints:
                others = ", ".join(self._joints) or "none"
                raise InputError(f"`locked` names {name!r}; its other moving joints are: {others}")
            if not self._allows(name, position):
                raise InputError(f"`locked`: {self._outside(name, position)}")
        self._check_gripper()
        unknown = [name for name in self._joints if self._is_unknown(name)]
        if not unknown:
            return
        if self._profile.allow_guesses:
            logging.getLogger(__name__).warning("Taking %s to be at 0.", ", ".join(unknown))
            return
        for name in unknown:
            leader = self._leader(name)[0]
            if name in self._carrying and leader in self._profile.joints:
                raise InputError(f"{name} mimics {leader}, and coupled joints are not supported")
        faults = [self._outside(name, 0.0) for name in unknown if not self._allows(name, 0.0)]
        entries = ", ".join(f"{name}: {np.mean(self._range(name)):g}" for name in unknown)
        raise InputError(
            "; ".join([*faults, f"the profile does not say where {', '.join(unknown)} is held"])
            + f". Give the true position in m or rad, as in `locked: {{{entries}}}`"
        )

    def lock(self) -> None:
        """Make them fixed joints, in the tree that was given."""
        positions = {name: self._position(name, {}) for name in self._joints}
        for name, joint in self._joints.items():
            if positions[name]:
                pose = _placement(joint, positions[name])
                origin = joint.find("origin")
                place(SubElement(joint, "origin") if origin is None else origin, pose)
            joint.set("type", "fixed")
            for mimic in joint.findall("mimic"):
                joint.remove(mimic)

    def check_fingers(self, position: float) -> None:
        """Refuse a `position` [m or rad] that the gripper's leading joints cannot take."""
        if not (leaders := self._leading_fingers):
            raise InputError(f"The scene gives `fingers`, and {self._profile.name} has none.")
        for name in leaders:
            if not self._allows(name, position):
                raise InputError(f"`fingers`: {self._outside(name, position)}.")

    def sweep(self, link: str, position: float | None) -> list[pin.SE3]:
        """The poses that a finger's link can take, in its frame as locked; none for other links.

        With a `position` of the fingers [m or rad], it is the one pose there.
        """
        path = list(self._path(link))[::-1]
        leaders = {self._leader(name)[0] for j in path if (name := j.get("name")) in self._joints}
        held = self._profile.locked if position is None else {}
        free = sorted(name for name in leaders if name not in held and self._is_finger(name))
        if not free:
            return []

        def pose(moved: Mapping[str, float]) -> pin.SE3:
            total = pin.SE3.Identity()
            for joint in path:
                total = total * _placement(joint, self._position(joint.get("name", ""), moved))
            return total

        steps = int(np.clip(MOST_FINGER_POSES ** (1 / len(free)), 2, FINGER_STEPS))
        grid = product(*(np.linspace(*self._range(name), steps) for name in free))
        locked = pose({})
        if position is not None:
            return [locked.actInv(pose(dict.fromkeys(free, position)))]
        return [locked.actInv(pose(dict(zip(free, each, strict=True)))) for each in grid]

    def finger_joints(self) -> list[FingerJoint]:
        """The profile's `gripper.joint` and those that mimic it, each after the one it rides on."""
        gripper = self._profile.gripper
        names = [n for n in self._joints if gripper and self._leader(n)[0] == gripper.joint]

        def moving(link: str) -> list[str]:
            return [name for joint in self._path(link) if (name := joint.get("name")) in names]

        found = []
        for name in sorted(names, key=lambda n: len(moving(_link(self._joints[n], "child")))):
            joint = self._joints[name]
            child, axis = _link(joint, "child"), numbers(joint.find("axis"), "xyz", "1 0 0")
            beyond = [link for link in self._links if link != child and moving(link)[:1] == [name]]
            found.append(
                FingerJoint(
                    name,
                    (child, *beyond),
                    next(iter(moving(_link(joint, "parent"))), None),
                    joint.get("type") == _SLIDING,
                    axis / np.linalg.norm(axis),
                    *self._leader(name)[1:],
                    self._position(name, {}),
                )
            )
        return found

    @property
    def _leading_fingers(self) -> list[str]:
        return [n for n in self._joints if self._is_finger(n) and self._leader(n)[0] == n]

    def _check_gripper(self) -> None:
        if (gripper := self._profile.gripper) is None or self._profile.allow_guesses:
            return
        if gripper.joint not in self._leading_fingers:
            leaders = ", ".join(self._leading_fingers) or "none"
            raise InputError(
                f"`gripper.joint` is {gripper.joint!r}; the fingers' leading joints are: {leaders}"
            )
        for key, position in (("open", gripper.open), ("closed", gripper.closed)):
            if not self._allows(gripper.joint, position):
                raise InputError(f"`gripper.{key}`: {self._outside(gripper.joint, position)}")

    def _path(self, link: str) -> Iterator[Element]:
        """The joints from `link` to the root."""
        for _ in self._above:  # Bounded, since a broken URDF may have a loop.
            if link not in self._above:
                return
            yield self._above[link]
            link = _link(self._above[link], "parent")

    def _is_finger(self, name: str) -> bool:
        if name not in self._joints or name in self._carrying:
            return False
        above = self._path(_link(self._joints[name], "parent"))
        return any(joint.get("name") == self._profile.joints[-1] for joint in above)

    def _is_unknown(self, name: str) -> bool:
        leader = self._leader(name)[0]
        if leader in self._profile.locked:
            return False
        if name in self._carrying:
            return True
        return not self._is_finger(name) and any(
            link.find("collision") is not None and self._joints[name] in self._path(moved)
            for moved, link in self._links.items()
        )

    def _leader(self, name: str) -> tuple[str, float, float]:
        """The joint that this one follows, which may be itself, with the factor and the offset."""
        factor, offset = 1.0, 0.0
        for _ in self._joints:
            mimic = self._joints[name].find("mimic") if name in self._joints else None
            if mimic is None or name in self._profile.locked:
                break
            offset += factor * numbers(mimic, "offset", "0")[0]
            factor *= numbers(mimic, "multiplier", "1")[0]
            name = mimic.get("joint", "")
        return name, factor, offset

    def _position(self, name: str, moved: Mapping[str, float]) -> float:
        leader, factor, offset = self._leader(name)
        rest = float(np.clip(0, *self._range(leader))) if self._is_finger(leader) else 0.0
        return factor * moved.get(leader, self._profile.locked.get(leader, rest)) + offset

    def _range(self, name: str) -> tuple[float, float]:
        joint = self._joints[name]
        if joint.get("type") == "continuous":
            return -np.pi, np.pi
        limit = joint.find("limit")  # A floating or planar joint has none, and stays at its origin.
        return numbers(limit, "lower", "0")[0], numbers(limit, "upper", "0")[0]

    def _allows(self, name: str, position: float) -> bool:
        lower, upper = self._range(name)
        if self._joints[name].get("type") == "continuous":
            lower, upper = 4 * lower, 4 * upper
        return lower - 1e-3 <= position <= upper + 1e-3

    def _outside(self, name: str, position: float) -> str:
        lower, upper = self._range(name)
        unit = "rad" if self._joints[name].get("type") in _TURNING else "m"
        return f"`{name}` cannot be at {position:g}: its range is {lower:g} to {upper:g} {unit}"


def place(origin: Element, pose: pin.SE3) -> None:
    """Write `pose` into an `<origin>`."""
    for key, values in (("xyz", pose.translation), ("rpy", pin.rpy.matrixToRpy(pose.rotation))):
        origin.set(key, " ".join(map(repr, values.tolist())))


def origin_of(element: Element) -> pin.SE3:
    """The pose in the `<origin>` of a joint or a shape."""
    origin = element.find("origin")
    turn = pin.rpy.rpyToMatrix(numbers(origin, "rpy", "0 0 0"))
    return pin.SE3(turn, numbers(origin, "xyz", "0 0 0"))


def _placement(joint: Element, position: float) -> pin.SE3:
    """The child link's frame in the parent's, with the joint at `position` [m or rad]."""
    axis = numbers(joint.find("axis"), "xyz", "1 0 0")
    motion = position * axis / (np.linalg.norm(axis) or 1)
    twist = np.r_[
        motion * (joint.get("type") == _SLIDING), motion * (joint.get("type") in _TURNING)
    ]
    return origin_of(joint) * pin.exp6(twist)


def _link(joint: Element, end: str) -> str:
    return next((element.get("link", "") for element in joint.findall(end)), "")


def numbers(element: Element | None, key: str, default: str) -> Array:
    """Those in an attribute, which must be as many as in its `default`."""
    text, count = default if element is None else element.get(key, default), len(default.split())
    try:
        return np.array(text.split(), dtype=float).reshape(count)
    except ValueError:
        raise InputError(f'{key}="{text}" is not {count} plain numbers') from None
