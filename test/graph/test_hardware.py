"""The hardware's graph, with the simulator for a driver. Each test leaves it fit for the next."""

import time

import pytest
from rclpy.parameter import Parameter

from harness.rig import live
from rrc_ros.arm.profile import load_profile
from rrc_ros.interface import topics
from rrc_ros.interface.topics import Service, Topic
from rrc_ros.nodes.bringup.graph import NodeSpec, SimulationGraph

SET = Service("executor/set_parameters", "rcl_interfaces/srv/SetParameters")
SCALING = Topic("scaling", "std_msgs/msg/Float64", "events")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The driver starts with stiffer gains than the profile's."""
    panda, folder = load_profile("panda"), tmp_path_factory.mktemp("lab")
    driver = panda.driver.model_copy(update={"rate": 200, "speed_scaling": SCALING.name})
    for name, stiffness in (("soft", panda.compliance.stiffness), ("stiff", 150.0)):
        spring = panda.compliance.model_copy(update={"stiffness": stiffness})
        profile = panda.model_copy(update={"driver": driver, "compliance": spring})
        (folder / f"{name}.yaml").write_text(profile.model_dump_json())
    with live(
        SimulationGraph(robot=str(folder / "soft.yaml"), repeat=False, enabled=False, speed=0.25),
        patient=True,
        sim_arm={"robot": str(folder / "stiff.yaml")},
        executor={"simulated": False},
    ) as rig:

        def restart_driver(name):
            spec = NodeSpec("sim_arm", {"robot": str(folder / f"{name}.yaml")})
            rig.nodes.specs["sim_arm"] = spec
            rig.nodes.restart("sim_arm")

        rig.restart_driver = restart_driver
        yield rig


def rate_becomes(rig, rate):
    rig.wait_for(topics.STATUS, time.time(), lambda status: abs(status.rate - rate) < 0.01)


def test_enable_refuses_other_gains_and_accepts_the_profiles(lab):
    lab.wait(lambda: "`p` gains are 150" in lab.call(topics.ENABLE, data=True).message, "a refusal")
    assert lab.wait_for(topics.STATUS, time.time()).state == "disabled"
    lab.restart_driver("soft")
    lab.wait(lambda: lab.call(topics.ENABLE, data=True).success, "leave to move")


def test_speed_follows_its_parameter_and_the_arms_own_scaling(lab):
    def set_speed(value):
        changes = [Parameter("speed", value=value).to_parameter_msg()]
        return lab.call(SET, parameters=changes).results[0]

    lab.run_task(until=0.2)
    rate_becomes(lab, 0.25)
    assert set_speed(0.6).successful
    rate_becomes(lab, 0.6)
    assert "speed" in set_speed(1.5).reason
    assert not set_speed("fast").successful
    lab.send(SCALING, data=50.0)
    rate_becomes(lab, 0.3)
    lab.send(SCALING, data=0.0)
    assert "paused" in lab.wait_state("fault").reason
    lab.send(SCALING, data=100.0)


def test_a_controller_that_comes_back_with_other_gains_cannot_be_resumed(lab):
    lab.restart_driver("stiff")
    lab.wait(lambda: "`p` gains are 150" in lab.call(topics.RESUME).message, "a refusal")
