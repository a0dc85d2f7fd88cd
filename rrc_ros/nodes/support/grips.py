"""A hand on the simulated arm, as a message and back."""

from __future__ import annotations

from typing import Any

from rrc_ros.nodes.rviz.markers import point, xyz
from rrc_ros.sim.hands import Grip

_STRENGTH = ("max_force", "speed")


def grip_fields(grip: Grip) -> dict[str, Any]:
    """The fields of an `rrc_msgs/Grip`."""
    places = {"body": int(grip.body), "point": point(grip.point), "target": point(grip.target)}
    return places | {name: float(getattr(grip, name)) for name in _STRENGTH}


def read_grip(message: Any) -> Grip:
    """An `rrc_msgs/Grip`; or an `rrc_msgs/Drag`, which has the usual strength."""
    strength = {name: getattr(message, name) for name in _STRENGTH if hasattr(message, name)}
    return Grip(message.body, xyz(message.point), xyz(message.target), **strength)
