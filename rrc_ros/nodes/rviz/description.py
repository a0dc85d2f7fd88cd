"""The arm's URDF in a form that RViz can draw with no driver and no workspace."""

from __future__ import annotations

from contextlib import suppress
from xml.etree.ElementTree import fromstring, tostring

from rrc_ros.arm.model import Arm
from rrc_ros.arm.packages import Packages
from rrc_ros.errors import InputError


def drawable(arm: Arm) -> str:
    """With the meshes' own paths, and with joints that have no state, such as fingers, fixed."""
    root, packages = fromstring(arm.locked_urdf), Packages(arm.profile)
    for mesh in root.iter("mesh"):
        with suppress(InputError):  # RViz names what it cannot find.
            mesh.set("filename", packages.file(mesh.get("filename", "")).resolve().as_uri())
    return tostring(root, encoding="unicode")
