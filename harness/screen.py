"""A launch file with its RViz on a virtual screen, to look at and to click in."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import rclpy
from ament_index_python.packages import get_packages_with_prefixes
from PIL import Image, ImageGrab

from harness.rig import PATIENCE, Rig, patient_profile
from rrc_ros.console.shapes import Color
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.nodes.bringup.supervisor import Supervisor
from rrc_ros.reward.task import Task

SIZE = "1440x860x24"


def missing() -> list[str]:
    """The packages and programs that it needs, and that are not installed."""
    packages = {"ros2launch", "rviz2", "robot_state_publisher"} - set(get_packages_with_prefixes())
    return sorted(packages) + [name for name in ("Xvfb", "xdotool") if not shutil.which(name)]


class Screen:
    """What RViz shows.

    Attributes:
        rig: Hears the graph, and speaks to it.
        output: A file with all that the launch has printed.
    """

    def __init__(self, rig: Rig, output: Path) -> None:
        self.rig, self.output = rig, output

    def picture(self) -> Image.Image:
        """The whole screen."""
        return ImageGrab.grab(xdisplay=os.environ["DISPLAY"])

    def pixels(self, color: Color) -> np.ndarray:
        """Where the view has that hue, in any light; (x, y), shape (n, 2)."""
        seen = np.asarray(self.picture(), dtype=float)
        size = np.linalg.norm(seen, axis=2)
        alike = (seen @ color > 0.9985 * size * np.linalg.norm(color)) & (size > 70)
        return np.argwhere(alike)[:, ::-1]

    def mouse(self, *words: object) -> None:
        """Run `xdotool`, as with `"mousemove", x, y, "click", 1`."""
        subprocess.run(["xdotool", *map(str, words)], check=True)


@contextmanager
def launched(task: Task, namespace: str, file: str, /, **arguments: object) -> Iterator[Screen]:
    """`ros2 launch rrc_ros FILE`, on a network and a screen of its own."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="rrc-")))
        server = ["Xvfb", "-displayfd", "1", "-screen", "0", SIZE, "-nolisten", "tcp"]
        display = stack.enter_context(subprocess.Popen(server, stdout=subprocess.PIPE, text=True))
        stack.callback(display.terminate)
        variables = {"DISPLAY": f":{display.stdout.readline().strip()}", "ROS_HOME": str(folder)}
        stack.enter_context(patch.dict(os.environ, variables, HOME=str(folder)))
        stack.enter_context(private_network())
        if "bag" not in arguments:  # Drawing without a graphics card can stall the nodes.
            robot = patient_profile(str(arguments.get("robot", "panda")), folder, 200)
            arguments |= {"robot": robot, "heartbeat_timeout": 5}
        command = ["ros2", "launch", "rrc_ros", file, *(f"{k}:={v}" for k, v in arguments.items())]
        output = stack.enter_context((folder / "output").open("wb"))
        command = ["env", "--default-signal=INT", *command]  # A shell's background job ignores it.
        launch = subprocess.Popen(command, stdout=output, stderr=output, stdin=subprocess.DEVNULL)
        stack.callback(launch.kill)
        stack.callback(launch.wait, PATIENCE)
        stack.callback(launch.send_signal, signal.SIGINT)
        context = rclpy.Context()
        context.init(args=[], initialize_logging=False)
        stack.callback(context.shutdown)
        node = rclpy.create_node("rig", context=context, namespace=namespace, enable_rosout=False)
        stack.callback(node.destroy_node)
        yield Screen(Rig(node, Supervisor([], folder), task), folder / "output")
