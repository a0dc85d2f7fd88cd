"""A simulated arm and person: the nodes of `rrc demo`, with RViz. `--show-args` lists options."""

from launch import LaunchDescription

from rrc_ros.nodes.graph import Simulation
from rrc_ros.nodes.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(Simulation)
