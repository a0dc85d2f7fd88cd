"""A graph's list of nodes, as a launch description."""

from __future__ import annotations

import os
import shlex
import sys
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_packages_with_prefixes
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import load_profile
from rrc_ros.errors import InputError
from rrc_ros.nodes.bringup.graph import NODE_ENVIRONMENT, GraphOptions, NodeSpec
from rrc_ros.nodes.bringup.network import loopback
from rrc_ros.nodes.rviz.description import drawable
from rrc_ros.resources import SHARE
from rrc_ros.settings import validate

RESTART_DELAY = 2.0
"""[s]"""

_OF_LAUNCH = {
    *("sigterm_timeout", "sigkill_timeout", "emulate_tty", "launch-prefix", "launch-prefix-filter"),
    *("ros_namespace", "ros_remaps", "global_params"),
}


def describe(graph: type[GraphOptions], file: str) -> LaunchDescription:
    """The launch `file`'s content: an argument for each of `graph`'s fields, and its nodes."""
    arguments = [
        DeclareLaunchArgument(
            name,
            default_value=None if field.is_required() else _text(field.default),
            description=field.description,
        )
        for name, field in graph.model_fields.items()
    ]

    def start(context: LaunchContext) -> list[Any]:
        _notice_strangers(graph, set(context.launch_configurations), Path(file).name)
        given = {name: context.launch_configurations[name] for name in graph.model_fields}
        return _actions(validate(graph, given, "The launch arguments"))

    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _notice_strangers(graph: type[GraphOptions], given: set[str], file: str) -> None:
    """`launch` ignores unknown arguments. Under another file they may be that one's own."""
    phrases = []
    for name in sorted(given - graph.model_fields.keys() - _OF_LAUNCH):
        close = get_close_matches(name.lower(), graph.model_fields, 1)
        phrases.append(f"`{name}`" + "".join(f" (did you mean `{each}`?)" for each in close))
    if not phrases:
        return
    complaint = f"{file} has no argument {', '.join(phrases)}; --show-args lists its own."
    if file in (Path(word).name for word in sys.argv):
        raise InputError(complaint)
    get_logger("rrc").warning(complaint)


def _text(default: object) -> str:
    return str(default).lower() if isinstance(default, bool) else str(default)


def _actions(options: GraphOptions) -> list[Any]:
    task = options.verify()
    network = loopback(os.environ.get("RMW_IMPLEMENTATION", "")) if options.local else {}
    shared = {
        "namespace": options.namespace or None,
        "additional_env": NODE_ENVIRONMENT | network,
        "output": "screen",
    }
    nodes = [_node(spec, shared) for spec in options.nodes()]
    return nodes + _views(options, task.arm if task else None, shared)


def _node(spec: NodeSpec, shared: dict[str, Any]) -> Node:
    ending: dict[str, Any] = {"respawn": True, "respawn_delay": RESTART_DELAY}
    if spec.essential:
        ending = {"on_exit": Shutdown(reason=f"{spec.module} has ended")}
    return Node(
        package="rrc_ros",
        executable=spec.executable,
        parameters=[_typed(spec.parameters)],
        **ending,
        **shared,
    )


def _views(options: GraphOptions, arm: Arm | None, shared: dict[str, Any]) -> list[Any]:
    """The packages that draw the arm, where they are installed."""
    installed, clock = get_packages_with_prefixes(), {"use_sim_time": options.use_sim_time}
    views = []
    if "robot_state_publisher" in installed and arm and not options.has_driver:
        views.append(
            Node(
                package="robot_state_publisher",
                executable="robot_state_publisher",
                parameters=[_typed({"robot_description": drawable(arm), **clock})],
                remappings=[("joint_states", arm.profile.driver.joint_states)],
                **shared,
            )
        )
    if options.rviz and "rviz2" in installed:
        views.append(_rviz(options, arm, shared))
    elif options.rviz:
        views.append(
            LogInfo(msg="RViz is not installed; console:=true shows the arm in a browser.")
        )
    return views


def _rviz(options: GraphOptions, arm: Arm | None, shared: dict[str, Any]) -> Node:
    """With the arm's root link as its fixed frame, and the description that has that link."""
    driver = (arm.profile if arm else load_profile(options.robot)).driver
    description = driver.robot_description if options.has_driver else "robot_description"
    config = str(SHARE / "config" / "rviz" / "rrc.rviz")
    waiting = [sys.executable, "-m", "rrc_ros.nodes.rviz.fixed_frame"]
    return Node(
        package="rviz2",
        executable="rviz2",
        prefix=None
        if arm
        else shlex.join([*waiting, options.robot, options.scene, f"/{options.namespace}"]),
        arguments=["-d", config, *(["-f", arm.base_link] if arm else [])],
        remappings=[("robot_description", description)],
        parameters=[{"use_sim_time": options.use_sim_time}],
        **shared,
    )


def _typed(parameters: dict[str, Any]) -> dict[str, ParameterValue]:
    """Keeps text from being read as YAML."""
    return {
        name: ParameterValue(value, value_type=type(value)) for name, value in parameters.items()
    }
