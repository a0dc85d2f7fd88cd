"""Starts RViz once the driver's description has told the arm's root link.

python -m rrc_ros.nodes.rviz.fixed_frame ROBOT NAMESPACE rviz2 ARGUMENTS...
"""

import os
import sys

from rrc_ros.errors import RrcError
from rrc_ros.nodes.bringup.graph import HardwareGraph
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.tools.visit import visiting

if __name__ == "__main__":
    robot, namespace, program, *arguments = sys.argv[1:]
    options = HardwareGraph.model_validate({"robot": robot, "namespace": namespace})
    try:
        with visiting(lambda: RrcNode("fixed_frame"), options) as node:
            frame = node.arm.base_link
    except RrcError as error:
        sys.exit(f"rrc: {error}")
    os.execv(program, [program, "-f", frame, *arguments])
