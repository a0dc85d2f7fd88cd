"""A bag through the live detector, learner and RViz. `--show-args` lists options."""

from launch import LaunchDescription

from rrc_ros.nodes.launching import describe
from rrc_ros.nodes.replay import Replay


def generate_launch_description() -> LaunchDescription:
    return describe(Replay)
