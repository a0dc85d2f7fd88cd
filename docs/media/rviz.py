"""Photographs RViz during a push: `./run python docs/media/rviz.py`, with ROS 2 and Xvfb."""

import time
from pathlib import Path

from harness.screen import launched
from rrc_ros.console.shapes import PLAN
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph

arguments = {"person": False, "autostart": False, "speed": 0.5}
with launched(SimulationGraph().verify(), "rrc_sim", "sim.launch.py", **arguments) as screen:
    rig = screen.rig
    rig.wait_ready()
    rig.wait(lambda: len(screen.pixels(PLAN)) > 500, "RViz to draw", 120)
    rig.run_task(until=4.0)
    since = time.time()
    rig.grip((-0.25, 0, 0.05), force=14)
    rig.wait_for(topics.UPDATES, since, status="provisional")
    rig.sleep(1.2)
    screen.picture().quantize(256).save(Path(__file__).with_suffix(".png"), optimize=True)
