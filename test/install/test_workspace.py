"""A colcon workspace, by the steps in the README."""

import json
import re

USE = """
source install/setup.bash
python -c 'import rrc_msgs, rrc_ros.resources as r; print(r.SHARE, rrc_msgs.__file__)' >where
install/rrc_ros/lib/rrc_ros/rrc demo --json >lesson.json
install/rrc_ros/lib/rrc_ros/rrc_planner --ros-args -p scene:=nowhere 2>refusal || test $? = 1
"""
RELINK = """
rm -r build/rrc_ros install/rrc_ros
colcon build --symlink-install --paths src/rrc
source install/setup.bash
install/rrc_ros/lib/rrc_ros/rrc plan --json
"""


def test_the_installed_nodes_learn(shell, clone, tmp_path):
    page = (clone / "README.md").read_text()
    steps = re.search(r"In a colcon workspace.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    steps = steps.replace("REPOSITORY", str(clone)).partition("ros2 launch")[0]
    # The lines after `run bash` are typed into that shell.
    outside, _, inside = re.split(r"(src/rrc/run bash).*\n", steps)
    shell(f'{outside}\nsrc/rrc/run bash -ec "$1"', inside + USE)

    workspace = tmp_path / "ws"
    for path in (workspace / "where").read_text().split():
        assert path.startswith(str(workspace / "install"))
    assert "tabletop" in (workspace / "refusal").read_text()
    lesson = json.loads((workspace / "lesson.json").read_text())
    assert lesson["regret_after"] <= lesson["regret_before"] / 4

    relinked = shell('cd ws; src/rrc/run bash -ec "$1"', RELINK).stdout
    assert json.loads(relinked.splitlines()[-1])["joint_names"][0] == "panda_joint1"
