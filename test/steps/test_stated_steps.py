"""Steps as people write them, and what is refused before the arm moves."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.profile import Gripper
from rrc_ros.errors import InputError
from rrc_ros.execution.support import set_down
from rrc_ros.geometry.layout import Layout
from rrc_ros.geometry.steps import StepError, check_steps, read_steps
from rrc_ros.reward.scene import Scene, load_scene

KITCHEN = load_scene("kitchen")


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"wait": True}, "`wait` should be a number, not true"),
        ({}, "item 1: a step needs exactly one of move, approach, grip, release, wait"),
        ({"grip": "mug", "wait": 1}, "has grip and wait; begin each with a dash"),
        ({"grab": "mug"}, "unknown key `grab`"),
        ({"grip": "mug", "duration": 2}, "a grip takes neither"),
        ({"wait": 2000}, "looks like milliseconds"),
        ({"approach": {"by": [0, 0, 12]}}, "item 1.approach.by: 12 is outside"),
        ({"move": {"hand": [0, 0, 0], "yaw": 90}}, "looks like degrees"),
        ({"move": {"hnad": [0, 0, 0]}}, "move: unknown key `hnad`; the valid keys are hand"),
        ("release", "item 1: should be `key: value` lines"),
        ({"release": None}, "name the object, as in `release: mug`"),
    ],
)
def test_a_wrong_step_is_named(step, words):
    with pytest.raises(InputError, match=re.escape(words)):
        read_steps([step])


@pytest.mark.parametrize(
    ("steps", "code", "words"),
    [
        ([{"wait": 1}, {"move": [0.4, 0, 0.3]}], "unreachable", "Step 2.*3 angles.*hand"),
        ([{"move": [0, -17, 0, -115, 0, 97, 45]}], "unreachable", "radians"),
        ([{"wait": 1}, {"grip": "jug"}], "unknown_frame", "Step 2: There is no object 'jug'"),
        ([{"move": {"hand": [0, 0, 0], "frame": "map"}}], "unknown_frame", "No frame 'map'"),
        ([{"grip": "cook"}], "refused", "is a person"),
        ([{"grip": "mug"}, {"grip": "tray"}], "refused", "release that first"),
        ([{"grip": "mug"}, {"release": "tray"}], "refused", "holds mug by then, not tray"),
    ],
)
def test_what_cannot_work_is_refused_at_once(panda, steps, code, words):
    with pytest.raises(StepError, match=words) as refusal:
        check_steps(read_steps(steps), panda, KITCHEN.layout)
    assert refusal.value.code == code


def test_an_arm_with_no_gripper_is_refused_the_kitchen():
    with pytest.raises(StepError, match="ur cannot grip"):
        check_steps(KITCHEN.steps, load_arm("ur"), KITCHEN.layout)


@pytest.mark.parametrize(
    ("gripper", "words"),
    [
        (Gripper(joint="panda_finger_joint2", open=0.04, closed=0), "are: panda_finger_joint1"),
        (Gripper(joint="panda_finger_joint1", open=0.08, closed=0), "range is 0 to 0.04 m"),
    ],
)
def test_a_gripper_must_fit_the_urdf(panda, gripper, words):
    with pytest.raises(InputError, match=words):
        Arm(panda.profile.model_copy(update={"gripper": gripper}), panda.urdf)


def test_steps_travel_with_the_scene_and_give_it_a_goal():
    assert Scene.from_json(KITCHEN.to_json()) == KITCHEN
    content = KITCHEN.model_dump(exclude={"goal"})
    assert Scene.model_validate(content).goal.frame == "mat"
    # The mug moves, so the move to it is no goal to judge weights by.
    assert Scene.model_validate(content | {"steps": KITCHEN.steps[:4]}).goal == KITCHEN.start


@given(st.tuples(*[st.floats(-3, 3)] * 3), st.floats(-0.5, 0.5))
def test_a_thing_is_set_down_on_the_highest_top_below_it(angles, x):
    turn, size = Rotation.from_euler("xyz", angles), np.array([0.04, 0.06, 0.1])
    box = {"shape": "box", "position": (x, 0, 0.6), "size": size, "orientation": turn.as_quat()}
    shelves = {
        f"at {z}": {"shape": "box", "position": (0, 0, z), "size": (0.4, 0.4, 0.02)}
        for z in (0.1, 0.3, 0.9)
    }
    layout = Layout(objects={"box": box, **shelves})
    corners = turn.apply((np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * size)
    lowest = set_down(layout, "box", np.inf).objects["box"].position[2] + corners[:, 2].min()
    assert lowest == pytest.approx(0.31 if abs(x) <= 0.2 else 0.0)
    assert set_down(layout, "box", 0.02) == layout
