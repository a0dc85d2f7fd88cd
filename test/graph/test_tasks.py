"""Whole tasks through the action, in the kitchen, beside a cook whom the test tracks."""

import json
import time

import numpy as np
import pytest

from harness.rig import live, stamped
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.reward.scene import Scene

COOK, AWAY = topics.pose("cook/pose"), (2.0, 0.0, 0.2)
PICK = """
- move: {hand: [0, 0, 0.12], frame: mug, yaw: 0}
- approach: {hand: [0, 0, 0.025], frame: mug, yaw: 0}
- grip: mug
- approach: {by: [0, 0, 0.06]}
"""
PLACE = [
    {"move": {"hand": [0.4, -0.24, 0.13], "yaw": 0}},
    {"approach": {"hand": [0.4, -0.24, 0.077], "yaw": 0}},
    {"release": "mug"},
]


@pytest.fixture(scope="module")
def kitchen():
    options = SimulationGraph(scene="kitchen", repeat=False, tracker=False, use_sim_time=True)
    with live(options, ready=False) as rig:
        rig.cook = stamped("panda_link0", AWAY)
        rig.advertise(COOK)
        rig.meanwhile = lambda: rig.send(COOK, **rig.cook)
        yield rig


def scene(rig):
    return Scene.from_json(rig.last(topics.SCENE).json)


def test_a_task_that_is_sent_as_the_nodes_start_picks_and_another_places(kitchen):
    steps = []
    goal = kitchen.send_goal(
        topics.RUN_TASK, lambda news: steps.append(news.feedback.step), steps=PICK
    )
    result = kitchen.outcome(goal)
    assert (result.code, result.step) == ("succeeded", 3), result.message
    assert steps == sorted(steps) and set(steps) == {0, 1, 2, 3}
    assert scene(kitchen).held.name == "mug"
    assert np.abs(kitchen.last(topics.HEARTBEAT).load).max() > 1  # The weight has left the mat.

    goal = kitchen.send_goal(topics.RUN_TASK, steps=json.dumps(PLACE))
    kitchen.wait_state("moving")
    kitchen.result(goal.cancel_goal_async())
    assert kitchen.outcome(goal).code == "cancelled"
    assert kitchen.wait_state("idle").handling == "carrying"

    result = kitchen.outcome(kitchen.send_goal(topics.RUN_TASK, steps=json.dumps(PLACE)))
    assert result.success, result.message
    kitchen.wait(lambda: scene(kitchen).held is None, "the mug to be let go")
    assert scene(kitchen).objects["mug"].position == pytest.approx((0.4, -0.24, 0.05), abs=0.01)
    assert kitchen.wait_state("idle").runs == 2
    assert not {status.state for status in kitchen.since(0, topics.STATUS)} & {"fault", "stopped"}
    assert not kitchen.lesson()["feedback"]


@pytest.mark.parametrize(
    ("steps", "code", "words"),
    [
        ("[{move: {hand: [0, 0, 0.1], frame: sink}}]", "unknown_frame", "stove"),
        ("[{wait: 0}, {move: {hand: [1.4, 0, 0.4]}}]", "unreachable", "Step 2"),
        ("[{grip: cook}]", "refused", "person"),
        ("[{move: [", "refused", "YAML"),
        ("move", "refused", "list"),
    ],
)
def test_a_task_that_cannot_be_done_gets_a_code_and_a_reason(kitchen, steps, code, words):
    result = kitchen.outcome(kitchen.send_goal(topics.RUN_TASK, steps=steps))
    assert (result.success, result.code) == (False, code)
    assert words in result.message


def test_the_arm_waits_for_a_pose_that_it_can_use_and_then_reaches_a_pose_by_itself(kitchen):
    kitchen.cook = stamped("camera", AWAY)
    goal = kitchen.go_to(pose=stamped("mug", (0, 0, 0.12), (1, 0, 0, 0)))
    status = kitchen.wait_for(topics.STATUS, time.time(), state="waiting", cause="unseen")
    assert "camera" in status.reason
    kitchen.cook = stamped("panda_link0", AWAY)
    assert kitchen.outcome(goal).success
    tool = kitchen.task.arm.poses(np.array(kitchen.wait_state("idle").set_point)).tool_frame[0]
    assert tool[:3, 3] == pytest.approx(
        np.add(scene(kitchen).objects["mug"].position, (0, 0, 0.12)), abs=0.005
    )
    assert tool[2, 2] == pytest.approx(-1, abs=0.01)


def test_a_track_with_no_valid_name_keeps_the_arm_waiting_and_says_so(kitchen):
    sound = scene(kitchen).to_json()
    kitchen.do(topics.SET_SCENE, json=sound.replace("cook/pose", "the cook"))
    kitchen.wait(lambda: "the cook" in kitchen.last(topics.SCENE).json, "the new scene")
    goal = kitchen.go_to(pose=stamped("mug", (0, 0, 0.16), (1, 0, 0, 0)))
    status = kitchen.wait_for(topics.STATUS, time.time(), state="waiting", cause="unseen")
    assert "'the cook' is no name of a topic" in status.reason
    kitchen.do(topics.SET_SCENE, json=sound)
    assert kitchen.outcome(goal).success
