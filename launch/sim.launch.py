"""A simulated arm and person: the nodes of `rrc demo`, with RViz. `--show-args` lists options."""

from launch import LaunchDescription

from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.nodes.bringup.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(SimulationGraph, __file__)
