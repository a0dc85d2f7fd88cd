import numpy as np
import pytest

from rrc_ros.arm.goal import MotionGoal
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.errors import InputError
from rrc_ros.planning.requests import Plan
from rrc_ros.reward.scene import Scene
from rrc_ros.teaching.run_path import RunPath, demonstration


def line(start, first, last, goal=None, end=10):
    return Plan(
        1, 1, Trajectory(np.linspace(start, end, 6), np.linspace(first, last, 6)), goal=goal
    )


def test_run_is_its_replans_end_to_end_and_the_way_back_is_none(tabletop):
    run, own = RunPath(), tabletop.motion_goal
    first = line(0, tabletop.start, tabletop.goal, own)
    second = line(5, first.trajectory.position(5) + 0.1, tabletop.goal, own)
    assert run.add(tabletop, first) == run.add(tabletop, second) == tabletop.scene.to_json()
    back = MotionGoal(tabletop.goal, tabletop.start, 10, teaches=False)
    assert run.add(tabletop, line(0, tabletop.goal, tabletop.start, back)) is None
    assert run.path.position(2) == pytest.approx(first.trajectory.position(2))
    assert run.path.position(7) == pytest.approx(second.trajectory.position(7))


def test_a_plan_that_does_not_state_its_goal_has_that_of_its_ends(tabletop):
    home = np.array(tabletop.arm.profile.home)
    scene = Scene.from_json(RunPath().add(tabletop, line(0, tabletop.goal, home, end=7)))
    assert np.array([scene.start, scene.goal]) == pytest.approx(np.array([tabletop.goal, home]))
    assert scene.duration == 7


def test_demonstration_keeps_the_way_and_drops_the_pauses(tabletop):
    straight = np.linspace(tabletop.start, tabletop.goal, 200)
    resting = straight[60] + np.random.default_rng(0).normal(0, 1e-3, (2000, 7))
    shown = demonstration(tabletop, [*straight[10:60], *resting, *straight[60:180]])
    way = tabletop.goal - tabletop.start
    shares = (shown.positions - tabletop.start) @ way / (way @ way)
    assert shown.positions == pytest.approx(tabletop.start + np.outer(shares, way), abs=0.01)
    assert shares == pytest.approx(np.linspace(0.05, 0.9, len(shares)), abs=0.06)
    with pytest.raises(InputError, match="from the goal"):
        demonstration(tabletop, list(straight[:60]))
