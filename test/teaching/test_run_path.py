import numpy as np
import pytest

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.errors import InputError
from rrc_ros.reward.scene import Scene
from rrc_ros.teaching.run_path import RunPath, demonstration


def line(start, first, last):
    return Trajectory(np.linspace(start, 10, 6), np.linspace(first, last, 6))


def test_run_is_its_replans_end_to_end_and_the_way_back_is_none(tabletop):
    run, first = RunPath(), line(0, tabletop.start, tabletop.goal)
    second = line(5, first.position(5) + 0.1, tabletop.goal)
    assert run.add(tabletop, first) == run.add(tabletop, second) == tabletop.scene.to_json()
    assert run.add(tabletop, line(0, tabletop.goal, tabletop.start)) is None
    assert run.path.position(2) == pytest.approx(first.position(2))
    assert run.path.position(7) == pytest.approx(second.position(7))
    home = np.array(tabletop.arm.profile.home)
    scene = Scene.from_json(run.add(tabletop, line(0, tabletop.goal, home)))
    assert np.array([scene.start, scene.goal]) == pytest.approx(np.array([tabletop.goal, home]))


def test_demonstration_keeps_the_way_and_drops_the_pauses(tabletop):
    straight = np.linspace(tabletop.start, tabletop.goal, 200)
    resting = straight[60] + np.random.default_rng(0).normal(0, 1e-3, (2000, 7))
    shown = demonstration(tabletop, [*straight[10:60], *resting, *straight[60:180]])
    assert shown.positions == pytest.approx(
        np.linspace(tabletop.start, tabletop.goal, 10), abs=0.01
    )
    with pytest.raises(InputError, match="from the goal"):
        demonstration(tabletop, list(straight[:60]))
