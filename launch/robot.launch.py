"""rrc beside a real arm's driver. Run `rrc check` first; nothing moves until it is enabled."""

from launch import LaunchDescription

from rrc_ros.nodes.bringup.graph import HardwareGraph
from rrc_ros.nodes.bringup.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(HardwareGraph, __file__)
