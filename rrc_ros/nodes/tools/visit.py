"""A node inside a command, which looks at a graph for a while."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions

from rrc_ros.nodes.bringup.graph import GraphOptions
from rrc_ros.nodes.support.base import N, made


@contextmanager
def visiting(make_node: Callable[[], N], options: GraphOptions) -> Iterator[N]:
    """The node, with the robot, scene and namespace of `options`. Ctrl-C stays the command's."""
    arguments = options.node("visitor").ros_arguments(options.namespace)
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield made(make_node)
    finally:
        rclpy.try_shutdown()
