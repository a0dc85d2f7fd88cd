"""`rrc check` against the simulator, which stands in for a driver."""

import pytest

from rrc_ros.arm.profile import load_profile, save_profile
from rrc_ros.nodes.bringup.graph import HardwareGraph, NodeSpec
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.nodes.bringup.supervisor import Supervisor
from rrc_ros.nodes.tools import check
from rrc_ros.nodes.tools.visit import visiting

STOP = {"topic": "stopped", "type": "std_msgs/msg/Bool", "field": "data", "person": [True]}


@pytest.fixture(scope="module")
def write_profile(tmp_path_factory):
    def write(**changes):
        panda = load_profile("panda")
        content = panda.model_dump() | {"name": "arm", "stops": [STOP]}
        content |= {"driver": {"rate": 200}, "detection": {"silence": 5}} | changes
        path = tmp_path_factory.mktemp("profile") / "arm.yaml"
        save_profile(type(panda).model_validate(content), path)
        return str(path)

    return write


@pytest.fixture(scope="module")
def findings(write_profile, tmp_path_factory):
    def listen(namespace="lab", **changes):
        options = HardwareGraph(robot=write_profile(**changes), namespace=namespace)
        with visiting(check.CheckNode, options) as node:
            found = {finding.check: finding for finding in node.findings(1.0)}
            assert not node.count_publishers("/lab/joint_trajectory_controller/joint_trajectory")
            return found

    driver = NodeSpec("sim_arm", {"robot": write_profile()})
    with private_network(), Supervisor([driver], tmp_path_factory.mktemp("logs"), "lab"):
        with pytest.MonkeyPatch.context() as patient:
            patient.setattr(check, "DISCOVERY", 90.0)
            listen()
        yield listen


def test_a_sound_driver_passes(findings):
    found = findings()
    for name in ("joint states", "controller", "stop signal", "joint names", "sign", "residual"):
        assert found[name].verdict == "ok", found[name]
    assert found["controller settings"].verdict == "ok"


def test_other_gains_fail_and_an_optional_stop_signal_may_be_absent(findings):
    absent = STOP | {"topic": "absent", "optional": True}
    found = findings(compliance={"yields": True, "stiffness": 12, "damping": 4}, stops=[absent])
    assert found["controller settings"].verdict == "failed"
    assert "`p` gains are 80 80 80 80 30 20 10" in found["controller settings"].detail
    assert found["stop signal"].verdict == "warning"


def test_mistakes_in_the_profile_get_their_remedies(findings):
    found = findings(
        effort={"sign": -1},
        driver={"rate": 200, "controller": "other"},
        stops=[STOP | {"person": [False]}],
    )
    assert "`effort.sign: 1`" in found["sign"].remedy
    assert "/lab/joint_trajectory_controller/joint_trajectory" in found["controller"].remedy
    assert "The arm is stopped" in found["stop signal"].remedy


def test_a_wrong_namespace_points_to_the_right_topic(findings):
    found = findings(namespace="")
    assert "/lab/joint_states" in found["joint states"].remedy
    assert "sign" not in found
