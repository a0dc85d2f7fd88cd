"""Whether the trajectory controller that is running is the one that the profile describes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from rrc_ros.arm.profile import RobotProfile

TOLERANCE = 0.1
"""By what share a gain, or a filter's time constant, may differ from the profile's."""

_SPEED_SCALING = ("speed_scaling_interface_name", "speed_scaling.state_interface")
_LEAST_PATH_TOLERANCE = 0.1  # A stiff arm can lag this far behind its set point [rad].


def controller_parameters(profile: RobotProfile) -> dict[str, Any]:
    """The parameters of a `joint_trajectory_controller` that suits `profile`, by dotted name."""
    spring = profile.compliance
    parameters: dict[str, Any] = {
        "joints": list(profile.joints),
        "command_interfaces": ["effort" if spring.yields else "position"],
        "state_interfaces": ["position", "velocity"],
        "allow_trajectory_replacement": False,
    }
    for key, gains in (("p", spring.stiffness), ("d", spring.damping)) if spring.yields else ():
        for joint, gain in zip(profile.joints, profile.per_joint(gains).tolist(), strict=True):
            parameters[f"gains.{joint}.{key}"] = gain
    return parameters


def mismatches(profile: RobotProfile, parameters: Mapping[str, Any]) -> Iterator[str]:
    """What is wrong with a controller that has these `parameters`, one phrase for each."""
    joints = parameters.get("joints", profile.joints)
    if sorted(joints) != sorted(profile.joints):
        yield f"its `joints` are {', '.join(joints)}, and not the profile's"
        return
    if parameters.get("interpolation_method", "splines") != "splines":
        yield "`interpolation_method` must be splines"
    if parameters.get("allow_trajectory_replacement"):
        yield "`allow_trajectory_replacement` must be false, or each command steps back in time"
    if any(map(parameters.get, _SPEED_SCALING)):
        yield "it scales time, and would lag behind rrc's commands; use one without speed scaling"
    if parameters.get("speed_scaling.initial_scaling_factor", 1) != 1:
        yield "`speed_scaling.initial_scaling_factor` must be 1"
    spring = profile.compliance
    least = 2 * spring.max_deflection if spring.yields else _LEAST_PATH_TOLERANCE
    keys = (f"constraints.{joint}.trajectory" for joint in joints)
    if tight := next((key for key in keys if 0 < parameters.get(key, 0) < least), None):
        yield f"`{tight}` must be 0 or at least {least:g}, or a push aborts the trajectory"
    if spring.yields:
        yield from _spring_mismatches(profile, parameters)


def reads_spring(parameters: Mapping[str, Any]) -> bool:
    """Whether the controller itself is the arm's spring, so that its gains tell the stiffness."""
    return list(parameters.get("command_interfaces", ["effort"])) == ["effort"]


def filter_mismatches(profile: RobotProfile, urdf: str) -> Iterator[str]:
    """Likewise for the driver's low-pass filters, which KUKA's states in its `urdf`."""
    stated = {}
    with suppress(ElementTree.ParseError):
        for parameter in ElementTree.fromstring(urdf).iterfind("ros2_control/hardware/param"):
            with suppress(ValueError):
                stated[parameter.get("name")] = float(parameter.text or "")
    cutoff = stated.get("measured_torque_cutoff_frequency")
    lag = 1 / (2 * math.pi * cutoff) if cutoff else stated.get("measured_torque_tau")
    effort, commands = profile.effort, profile.driver.command_lag
    if lag is not None and effort.kind == "torque" and abs(lag - effort.lag) > _leeway(lag):
        yield f"the driver filters torques over {lag:.3f} s, but `effort.lag` is {effort.lag:g}"
    if (lag := stated.get("joint_position_tau", 0.0)) - commands > _leeway(lag):
        yield f"the driver filters commands over {lag:.3f} s, beyond `driver.command_lag`"


def _leeway(lag: float) -> float:
    return max(TOLERANCE * lag, 0.005)


def _spring_mismatches(profile: RobotProfile, parameters: Mapping[str, Any]) -> Iterator[str]:
    for key in ("cmd_timeout", "constraints.goal_time"):
        if parameters.get(key):
            yield f"`{key}` must be 0, or the set point leaps to an arm that is held"
    if not reads_spring(parameters):
        return
    spring = profile.compliance
    for key, name, wanted in (
        ("p", "the profile's stiffness", spring.stiffness),
        ("d", "the profile's damping", spring.damping),
        ("i", "a spring's", 0.0),
        ("ff_velocity_scale", "a spring's", 0.0),
    ):
        real = [parameters.get(f"gains.{joint}.{key}", 0.0) for joint in profile.joints]
        gains = profile.per_joint(wanted)
        if not (abs(real - gains) <= TOLERANCE * gains).all():
            yield f"its `{key}` gains are {_listed(real)}, and {name} {_listed(gains)}"


def _listed(values: Any) -> str:
    return " ".join(f"{value:g}" for value in values)
