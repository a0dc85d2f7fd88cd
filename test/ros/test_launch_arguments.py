"""Launch arguments, as `ros2 launch` passes them."""

import os
import subprocess

import pytest

if "ros2launch" not in pytest.importorskip("ament_index_python").get_packages_with_prefixes():
    pytest.skip("It needs the ROS package ros2launch.", allow_module_level=True)

from rrc_ros.nodes.bringup.network import private_network


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("sped:=1.0", "no argument `sped` (did you mean `speed`?)"),
        ("speed:=25", "speed: should be"),
    ],
)
def test_a_wrong_one_starts_nothing(argument, words, tmp_path):
    with private_network():
        done = subprocess.run(
            ["ros2", "launch", "rrc_ros", "robot.launch.py", "robot:=fr3", argument],
            env=os.environ | {"ROS_HOME": str(tmp_path)},
            capture_output=True,
            text=True,
            timeout=100,
        )
    assert done.returncode
    assert words in done.stdout + done.stderr
    assert "process started" not in done.stdout
