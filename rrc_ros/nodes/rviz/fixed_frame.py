"""Starts RViz once the driver's description has told the arm's root link.

python -m rrc_ros.nodes.rviz.fixed_frame ROBOT SCENE NAMESPACE rviz2 ARGUMENTS...
"""

import os
import sys

from rrc_ros.nodes.bringup.entry import leave_at_once, on_ending


def root_link(robot: str, scene: str, namespace: str) -> str:
    """Wait for it."""
    from rrc_ros.errors import RrcError
    from rrc_ros.nodes.bringup.graph import HardwareGraph
    from rrc_ros.nodes.support.base import RrcNode
    from rrc_ros.nodes.tools.visit import visiting

    options = HardwareGraph.model_validate({"robot": robot, "scene": scene, "namespace": namespace})
    try:
        with visiting(lambda: RrcNode("fixed_frame"), options) as node:
            return node.arm.base_link
    except RrcError as error:
        sys.exit(f"rrc: {error}")


if __name__ == "__main__":
    on_ending(leave_at_once)
    program, *arguments = sys.argv[4:]
    os.execv(program, [program, "-f", root_link(*sys.argv[1:4]), *arguments])
