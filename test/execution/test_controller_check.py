"""The makers' settings are as their repositories had them in 2026."""

import numpy as np
import pytest
import yaml

from harness.trial import ROBOTS, arm_named, tabletop
from rrc_ros.arm.profile import load_profile
from rrc_ros.execution.controller_check import controller_parameters, filter_mismatches, mismatches
from rrc_ros.resources import SHARE
from rrc_ros.reward.task import Task

FR3, UR, IIWA = map(load_profile, ("fr3", "ur", "iiwa"))


def dotted(content, prefix=""):
    flat = {}
    for key, value in content.items():
        flat |= (
            dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


@pytest.mark.parametrize("robot", ROBOTS)
def test_each_shipped_file_sets_its_profiles_controller_as_the_profile_needs(robot):
    profile = load_profile(robot)
    content = yaml.safe_load((SHARE / f"config/controllers/{robot}.yaml").read_text())
    name = profile.driver.controller.rpartition("/")[2]
    parameters = dotted(content[f"/**/{name}"]["ros__parameters"])
    assert controller_parameters(profile).items() <= parameters.items()
    assert not list(mismatches(profile, parameters))


def test_a_stock_fr3_is_refused_with_its_gains():
    stock = zip(FR3.joints, [600, 600, 600, 600, 250, 150, 50], strict=True)
    parameters = controller_parameters(FR3) | {f"gains.{joint}.p": p for joint, p in stock}
    [wrong] = mismatches(FR3, parameters)
    assert "600 600 600 600 250 150 50" in wrong and "80 80 80 80 30 20 10" in wrong


@pytest.mark.parametrize(
    ("profile", "key", "value", "words"),
    [
        (FR3, "gains.fr3_joint7.d", 0.0, "`d` gains"),
        (FR3, "gains.fr3_joint2.p", float("nan"), "`p` gains"),
        (FR3, "gains.fr3_joint1.i", 5.0, "`i` gains"),
        (FR3, "gains.fr3_joint1.ff_velocity_scale", 1.0, "ff_velocity_scale"),
        (FR3, "gains.fr3_joint1.p", 84.0, None),
        (FR3, "constraints.fr3_joint3.trajectory", 0.2, "aborts"),
        (FR3, "cmd_timeout", 0.5, "cmd_timeout"),
        (FR3, "constraints.goal_time", 0.5, "goal_time"),
        (FR3, "joints", ["fr3_joint1"], "joints"),
        (UR, "joints", UR.joints[::-1], None),
        (UR, "constraints.elbow_joint.trajectory", 0.2, None),
        (UR, "speed_scaling_interface_name", "speed_scaling/speed_scaling_factor", "scales time"),
        (UR, "speed_scaling.state_interface", "speed_scaling/speed_scaling_factor", "scales time"),
        (UR, "speed_scaling.initial_scaling_factor", 0.5, "must be 1"),
        (IIWA, "allow_trajectory_replacement", True, "steps back"),
        (IIWA, "interpolation_method", "none", "splines"),
    ],
)
def test_one_setting(profile, key, value, words):
    wrong = list(mismatches(profile, controller_parameters(profile) | {key: value}))
    assert [words in each for each in wrong] == ([True] if words else [])


@pytest.mark.parametrize(
    ("name", "value", "lag"),
    [
        ("measured_torque_tau", 0.1, None),
        ("measured_torque_tau", 0.04, "0.040"),
        ("measured_torque_cutoff_frequency", 10, "0.016"),
        ("joint_position_tau", 0.04, None),
        ("joint_position_tau", 0.2, "0.200"),
        ("remote_host", "INADDR_ANY", None),
        ("port_id", 30200, None),
    ],
)
def test_kukas_filters_are_read_from_its_description(name, value, lag):
    hardware = f'<hardware><param name="{name}">\n{value}</param></hardware>'
    wrong = filter_mismatches(IIWA, f"<robot><ros2_control>{hardware}</ros2_control></robot>")
    assert [lag in each for each in wrong] == ([True] if lag else [])


@pytest.mark.parametrize(
    "degrees",
    [(0, 15, 180, 230, 0, 55, 90), (0, 340, 180, 214, 0, 310, 90)],
    ids=["Home", "Retract"],
)
def test_a_gen3_reaches_the_start_from_kinovas_poses_without_swinging_its_elbow_through(degrees):
    task = Task(arm_named("gen3"), tabletop())
    way = np.abs((task.start - np.radians(degrees) + np.pi) % (2 * np.pi) - np.pi)
    assert way[:5].max() < 1.1
    assert way.max() < 2.5  # From Home, the hand must turn to point down.
