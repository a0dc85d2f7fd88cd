"""`rrc calibrate --live` against the simulator, which stands in for a driver."""

import pytest

from rrc_ros.arm.profile import load_profile, save_profile
from rrc_ros.cli.calibrate import calibrate
from rrc_ros.errors import RrcError
from rrc_ros.nodes.bringup.graph import NodeSpec
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.nodes.bringup.supervisor import Supervisor
from rrc_ros.nodes.tools import listener


def test_it_weighs_the_tool_of_a_running_arm(panda, tmp_path, monkeypatch):
    slow = {"driver": {"rate": 100}, "detection": {"silence": 5}, "stops": []}
    for name, mass in (("true", 1.5), ("believed", 0.0)):
        content = panda.profile.model_dump() | slow
        content["tool"]["mass"] = mass
        save_profile(panda.profile.model_validate(content), tmp_path / f"{name}.yaml")
    options = {"robot": str(tmp_path / "believed.yaml"), "output": tmp_path / "new.yaml", "live": 2}

    driver = NodeSpec("sim_arm", {"robot": str(tmp_path / "true.yaml")})
    with private_network(), Supervisor([driver], tmp_path, "lab"):
        monkeypatch.setattr(listener, "PATIENCE", 0.2)
        with pytest.raises(RrcError, match="/elsewhere/joint_states"):
            calibrate(namespace="elsewhere", **options)
        monkeypatch.setattr(listener, "PATIENCE", 90.0)
        calibrate(namespace="lab", **options)
    assert load_profile(tmp_path / "new.yaml").tool.mass == pytest.approx(1.5, abs=0.15)
