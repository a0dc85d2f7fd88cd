"""A bag through the live detector, learner and RViz. `--show-args` lists options."""

from launch import LaunchDescription

from rrc_ros.nodes.bringup.launching import describe
from rrc_ros.nodes.bringup.replay import ReplayGraph


def generate_launch_description() -> LaunchDescription:
    return describe(ReplayGraph, __file__)
