"""`rrc plan`, by its contract."""

import json
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.problems import is_clear
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.cli.main import main
from rrc_ros.planning.guard import Guard


@pytest.fixture
def rrc_plan(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rrc", "plan", *arguments])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, capsys.readouterr().out

    return run


def test_the_json_is_safe_even_when_joined_by_lines(rrc_plan, tabletop):
    status, output = rrc_plan("--weights", "table=100,cup=3", "--json")
    plan = json.loads(output)
    assert (status, tuple(plan["joint_names"])) == (0, tabletop.arm.joint_names)
    assert (plan["times"][0], plan["times"][-1]) == (0, 10)
    assert is_clear(tabletop, Trajectory(np.array(plan["times"]), np.array(plan["positions"])))


def test_the_ends_can_be_given(rrc_plan):
    _, output = rrc_plan("--start", "-1,0,0,-2,0,2,0", "--goal", "1, 0, 0, -2, 0, 2, 0", "--json")
    positions = np.array(json.loads(output)["positions"])
    assert_allclose(
        positions[[0, -1]], [[-1, 0, 0, -2, 0, 2, 0], [1, 0, 0, -2, 0, 2, 0]], atol=1e-9
    )


def test_people_get_the_path_and_its_costs(rrc_plan):
    _, output = rrc_plan("--weights", "laptop=8")
    assert "hand [m]" in output and "laptop" in output


@pytest.mark.parametrize(
    ("option", "value", "reason"),
    [
        ("--weights", "lapptop=8", "No feature 'lapptop'"),
        ("--goal", "0,nan,0,-2,0,2,0", "Cannot read --goal"),
        ("--goal", "0;0", "Cannot read --goal"),
        ("--start", "0,0", "2 angles"),
        ("--goal", "0,0,0,-90,0,90,0", "radians"),
        ("--goal", "0,1.5,0,-1.5,0,2,0", "goal is in collision"),
    ],
)
def test_bad_input_gets_a_reason_and_no_plan(rrc_plan, option, value, reason):
    status, output = rrc_plan(option, value, "--json")
    assert reason in status and not output


def test_it_does_not_hurry_past_a_person(rrc_plan, tabletop):
    tops = []
    for weights in ("person=0", "person=10"):
        plan = json.loads(rrc_plan("--weights", weights, "--json")[1])
        hand = tabletop.arm.poses(np.array(plan["positions"])).tool_position
        speeds = np.linalg.norm(np.diff(hand, axis=0), axis=1) / np.diff(plan["times"])
        tops.append(speeds[hand[1:, 1] > 0].max())
        path = Trajectory(*(np.array(plan[key]) for key in ("times", "positions", "velocities")))
        assert (
            plan["times"][-1],
            Guard(tabletop.arm, tabletop.layout).command_violations(path),
        ) == (10, [])
    assert tops[1] < 1.05 * tops[0]
