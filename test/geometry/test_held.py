"""A thing in the gripper, and layouts that change."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rrc_ros.arm.goal import move
from rrc_ros.errors import InputError
from rrc_ros.execution.bounds import NearSolids
from rrc_ros.geometry.clearance import SLIP, Clearance
from rrc_ros.geometry.places import HandPose, configuration
from rrc_ros.planning.guard import Guard
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.task import Task

THINGS = {
    "bottle": {"shape": "cylinder", "position": (0.45, -0.3, 0.1), "size": (0.05, 0.05, 0.2)},
    "wall": {"shape": "box", "position": (0.55, 0, 0.1), "size": (0.5, 0.02, 0.2)},
}


def above(task, x, y, z):
    pose = HandPose(hand=(x, y, z), yaw=0)
    return configuration(task.arm, task.layout, pose, np.array(task.arm.profile.home))


@pytest.fixture(scope="module")
def empty(tabletop):
    features = {
        "level": {"type": "height", "held": "bottle"},
        "by": {"type": "proximity", "object": "bottle"},
    }
    return Task(tabletop.arm, tabletop.scene.changed(objects=THINGS, features=features))


@pytest.fixture(scope="module")
def loaded(empty):
    tool = empty.arm.poses(above(empty, 0.45, -0.3, 0.18)).tool_frame[0]
    return empty.within(empty.layout.holding("bottle", tool, fingers=0.025))


def test_a_held_thing_is_lifted_carried_over_a_wall_and_set_down(empty, loaded):
    arm, goal = (
        empty.arm,
        move(empty.arm, above(empty, 0.45, -0.3, 0.18), above(empty, 0.45, 0.3, 0.18)),
    )
    plan = Planner(loaded.toward(goal)).plan({})
    tools = arm.poses(plan.position(np.linspace(0, plan.end_time, 200))).tool_frame
    centres = np.array([loaded.layout.seen(tool)["bottle"].position for tool in tools])
    assert centres[np.abs(centres[:, 1]).argmin(), 2] > 0.29
    unaware = empty.within(empty.layout.moved({"bottle": ((-1, -1, 0.1), None)})).toward(goal)
    (fault,) = Guard(arm, loaded.layout).violations(Planner(unaware).plan({}))
    assert "the bottle hits the" in fault
    left = loaded.layout.released(tools[-1], 0.04)
    assert_allclose(left.obstacles["bottle"].position, (0.45, 0.3, 0.1), atol=1e-4)
    assert Guard(arm, left).collision(goal.end) is None


def test_plans_and_pushes_leave_room_for_a_held_thing_to_slip(loaded):
    arm, clearance = loaded.arm, Clearance(loaded.arm, loaded.layout)
    pairs = [p for p in clearance.solids if clearance.names(p) == ("the bottle", "the wall")]
    goal = move(arm, above(loaded, 0.45, -0.3, 0.25), above(loaded, 0.45, 0.3, 0.25))
    plan = Planner(loaded.toward(goal)).plan({})
    way = plan.position(np.linspace(0, plan.end_time, 200))
    assert clearance.gaps(way, np.array(pairs)).min() > SLIP[1] + 0.01  # It is 20 cm long.
    over = above(loaded, 0.45, 0, 0.38 + SLIP[1])
    jacobian = arm.poses(over).tool_jacobian[0]
    down = np.linalg.pinv(jacobian) @ [0, 0, -0.05]
    slope = clearance.slopes(over[None], np.array(pairs))[0, 0]
    assert slope @ down < -0.04
    assert slope @ NearSolids(clearance, over).along(over, down) > -0.002


def test_a_held_thing_may_rest_on_a_solid_but_not_on_a_person(loaded):
    arm, layout = loaded.arm, loaded.layout
    guard = Guard(arm, layout)
    assert guard.collision(above(loaded, 0.45, -0.3, 0.179)) is None
    assert "the bottle is" in guard.collision(above(loaded, 0.45, -0.3, 0.175))
    foot = layout.objects["wall"].model_copy(update={"role": "person"})
    guard = Guard(arm, layout.model_copy(update={"objects": layout.objects | {"wall": foot}}))
    assert "the bottle is" in guard.person_collision(above(loaded, 0.45, 0, 0.379))


def test_the_gap_of_a_held_thing_is_its_own(loaded):
    clearance = Clearance(loaded.arm, loaded.layout)
    names = [clearance.names(pair) for pair in range(len(clearance))]
    gaps = clearance.gaps(above(loaded, 0.45, -0.1, 0.25)[None])[:, 0]
    assert gaps[names.index(("the bottle", "the wall"))] == pytest.approx(0.065 + 0.003, abs=5e-4)
    assert ("the bottle", "panda_link1") in names and ("the bottle", "panda_hand") not in names


def test_only_the_hand_may_touch_and_only_what_is_named(empty, tabletop):
    pressing = above(empty, 0.45, -0.3, 0.15)
    assert "bottle" in Guard(empty.arm, empty.layout).collision(pressing)
    assert Guard(empty.arm, empty.layout.touching("bottle")).collision(pressing) is None
    assert Guard(empty.arm, empty.layout.touching("wall")).collision(pressing)
    with pytest.raises(InputError, match="is a person"):
        tabletop.layout.touching("person")


def test_a_feature_of_a_held_thing_measures_it_only_while_it_is_held(empty, loaded):
    q = above(empty, 0.45, -0.25, 0.4)
    poses = empty.arm.poses(q)
    assert empty.values(poses)[0, 0] == 0 and empty.values(poses)[0, 1] > 1
    assert_allclose(loaded.values(poses)[0], [0.32 / 0.4, 0], atol=1e-4)
    ahead, behind = (loaded.values(empty.arm.poses(q + h * np.eye(7))) for h in (1e-6, -1e-6))
    assert_allclose(loaded.gradients(poses)[0], (ahead - behind).T / 2e-6, atol=1e-6)


def test_a_moved_layout_plans_as_a_scene_written_that_way(tabletop):
    layout = tabletop.layout.moved({"laptop": ((0.4, 0.1, 0.015), None)})
    written = Task(tabletop.arm, tabletop.scene.changed(objects=layout.objects))
    plans = [p.plan({"laptop": 8}) for p in (Planner(tabletop).within(layout), Planner(written))]
    assert_allclose(plans[0].positions, plans[1].positions)
    assert tabletop.layout.objects["laptop"].position == (0.66, 0, 0.015)
