"""For the commands that need ROS."""

from importlib import import_module

from rrc_ros.errors import RrcError


def require_ros(command: str) -> None:
    """Say how to get ROS if it, or our messages, cannot be imported."""
    for module in ("rclpy", "rrc_msgs.msg"):
        try:
            import_module(module)
        except ImportError as error:
            raise RrcError(
                f"`rrc {command}` needs ROS 2 and the package rrc_msgs ({error}).\n"
                f"In a clone of the repository, `./run rrc {command}` sets up both, with or "
                "without ROS installed; docs/install.md shows a colcon workspace.\n"
                "`rrc simulate` runs the simulation with no ROS."
            ) from error
