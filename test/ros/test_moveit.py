"""The hardware's graph beside the interfaces of MoveIt, a gripper's driver and TF.

The messages are the real ones. What `move_group` would send is written here after its source.
"""

import time

import numpy as np
import pytest

pytest.importorskip("rrc_msgs.msg")
pytest.importorskip("control_msgs.action")
pytest.importorskip("moveit_msgs.srv")
pytest.importorskip("tf2_msgs.msg")

from action_msgs.msg import GoalStatus
from rclpy.action import ActionServer
from rclpy.task import Future

from harness.rig import live, stamped
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.geometry.places import HandPose, configuration
from rrc_ros.interface import messages, topics
from rrc_ros.interface.frames import pose_fields
from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.nodes.support.interfaces import fill, interface
from rrc_ros.reward.scene import Scene

AS_GIVEN = 0.02  # [rad]
FINGERS = topics.Topic("panda_gripper/joint_states", topics.JOINT_STATE, "events")


def box(name, position, size=(0.1, 0.1, 0.1), frame="world"):
    solid = {"primitives": [{"type": 1, "dimensions": list(size)}]}
    return {"id": name, "header": {"frame_id": frame}, "pose": pose_fields(position), **solid}


def edge(parent, child, position, turn=(0, 0, 0, 1)):
    place, quaternion = pose_fields(position, turn).values()
    transform = {"translation": place, "rotation": quaternion}
    return {"header": {"frame_id": parent}, "child_frame_id": child, "transform": transform}


class Driver:
    """The standard gripper action before the simulated fingers. As Franka's, it aborts a stall."""

    def __init__(self, rig):
        self.rig, self.goals, self.waiting = rig, [], None
        self.type = interface(topics.GRIPPER_ACTION)
        rig.listen(topics.GRIPPER_STATE)
        rig.advertise(topics.GRIPPER)
        ActionServer(rig.node, self.type, rig.task.arm.profile.gripper.action, self.execute)

    async def execute(self, goal):
        self.goals.append(command := goal.request.command)
        self.waiting = Future(executor=self.rig.executor)
        fields = {"position": command.position, "force": command.max_effort}
        self.rig.send(topics.GRIPPER, id=len(self.goals), **fields)
        position = await self.waiting
        goal.succeed() if abs(position - command.position) < 1e-3 else goal.abort()
        return self.type.Result(position=position)

    def __call__(self):
        state = self.rig.last(topics.GRIPPER_STATE)
        if self.waiting and state and state.done and state.command == len(self.goals):
            self.waiting, answer = None, self.waiting
            answer.set_result(state.position)
        self.rig.executor.spin_once(timeout_sec=0)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The base stands 0.5 m along the x axis of `world`. The cook is a frame that TF simulates."""
    scene = SimulationGraph(scene="kitchen").verify().scene
    cook = scene.objects["cook"].model_dump() | {
        "track": {"frame": "cook"},
        "position": (2, 0, 0.2),
    }
    path = tmp_path_factory.mktemp("lab") / "scene.yaml"
    path.write_text(scene.changed(objects=scene.objects | {"cook": cook}).to_json())
    options = SimulationGraph(scene=str(path), repeat=False, enabled=False, use_sim_time=True)
    with live(options, ready=False, executor={"simulated": False}) as rig:
        rig.whole = {"world": {"collision_objects": [box("shelf", (0.2, 0.6, 0.3))]}}
        kind, name = interface(topics.GET_PLANNING_SCENE.type), topics.GET_PLANNING_SCENE.name
        rig.node.create_service(kind, name, lambda _, answer: fill(answer, {"scene": rig.whole}))
        for topic in (topics.TF_STATIC, topics.PLANNING_SCENE, FINGERS):
            rig.advertise(topic)
        fixed = [
            edge("world", "panda_link0", (0.5, 0, 0)),
            edge("world", "bench", (0.9, 0, 0.3), (0, 0, 1, 0)),
        ]
        rig.send(topics.TF_STATIC, transforms=fixed)
        rig.meanwhile = rig.driver = Driver(rig)
        rig.wait_ready()
        rig.wait(lambda: rig.call(topics.ENABLE, data=True).success, "leave to move")
        yield rig


def scene(rig):
    return Scene.from_json(rig.last(topics.SCENE).json)


def follow(rig, *hands, seconds=4.0, feedback=None, **fields):
    """Send a path from where the arm is, with its joints in another order than the profile's."""
    arm, corners = rig.task.arm, [rig.position]
    for hand in hands:
        corners.append(configuration(arm, rig.task.layout, HandPose(hand=hand, yaw=0), corners[-1]))
    path = Trajectory(np.linspace(0, seconds, len(corners)), np.array(corners))
    backward = Trajectory(path.times, path.positions[:, ::-1])
    given = messages.trajectory_fields(backward, arm.joint_names[::-1])
    return path, rig.send_goal(topics.FOLLOW_TRAJECTORY, feedback, trajectory=given, **fields)


def test_a_path_is_followed_as_it_is_given(lab):
    since, news = time.time(), []
    path, goal = follow(lab, (0.4, 0, 0.5), (0.45, 0.1, 0.3), feedback=news.append)
    result = lab.outcome(goal)
    assert result.error_code == result.SUCCESSFUL, result.error_string
    moving = [s for s in lab.since(since, topics.STATUS) if s.state == "moving"]
    way = path.position(np.linspace(0, path.end_time, 2000))
    assert max(np.abs(way - s.set_point).max(axis=1).min() for s in moving) < AS_GIVEN
    assert lab.position == pytest.approx(path.positions[-1], abs=0.03)
    assert news[-1].feedback.actual.positions == pytest.approx(lab.position, abs=0.1)


def test_a_pushed_path_arrives_and_its_lesson_bends_the_next(lab):
    since = time.time()
    path, goal = follow(lab, (0.45, -0.3, 0.3), seconds=7.0)
    lab.wait_for(topics.STATUS, since, lambda status: status.at > 1.5, state="moving")
    release = lab.push((-0.15, 0, 0.1), seconds=1.0)
    assert lab.wait_for(topics.UPDATES, since, status="learned").feedback.id == release.id
    assert lab.outcome(goal).error_code == 0
    assert lab.position == pytest.approx(path.positions[-1], abs=0.03)
    since = time.time()
    back, goal = follow(lab, (0.45, 0.1, 0.3))
    plan = messages.read_plan(lab.wait_for(topics.ACTIVE_PLAN, since), lab.task.arm.joint_names)
    way = back.position(np.linspace(0, back.end_time, 2000))
    assert lab.outcome(goal).error_code == 0
    lab.do(topics.RESET)
    assert np.abs(way - plan.trajectory.position(2.0)).max(axis=1).min() > AS_GIVEN


def test_a_bad_trajectory_gets_the_standard_code_and_a_cancelled_one_ends_at_rest(lab):
    joints, here = list(lab.task.arm.joint_names), lab.position
    line = messages.trajectory_fields(
        Trajectory(np.array([0.0, 1]), np.array([here, here + 0.01])), joints
    )
    far = messages.trajectory_fields(
        Trajectory(np.array([0.0, 1]), np.array([here - 0.3, here])), joints
    )
    for trajectory, code, words in (
        (line | {"joint_names": [*joints[1:], "elbow"]}, -2, "elbow"),
        (line | {"points": []}, -1, "points"),
        (line | {"header": messages.header_fields(1.0)}, -3, "ended already"),
        (far, -1, "0.3"),
    ):
        result = lab.outcome(lab.send_goal(topics.FOLLOW_TRAJECTORY, trajectory=trajectory))
        assert result.error_code == code
        assert words in result.error_string
    tight = [{"name": joints[1], "position": 1e-9}]
    goal = lab.send_goal(topics.FOLLOW_TRAJECTORY, trajectory=line, goal_tolerance=tight)
    assert lab.outcome(goal).error_code == -5
    _, goal = follow(lab, (0.4, 0, 0.4))
    lab.wait_state("moving")
    lab.result(goal.cancel_goal_async())
    assert lab.result(goal.get_result_async()).status == GoalStatus.STATUS_CANCELED
    lab.wait_state("idle")


def test_the_planning_scene_is_followed_and_one_that_cannot_be_forbids_motion(lab):
    def change(**fields):
        lab.send(topics.PLANNING_SCENE, is_diff=True, **fields)

    assert scene(lab).objects["moveit/shelf"].position == pytest.approx((-0.3, 0.6, 0.3))
    things = [box("crate", (0.9, 0.2, 0.3)), box("stove", (1.2, 0, 0.02), (0.2, 0.3, 0.04))]
    change(world={"collision_objects": [*things, {"id": "shelf", "operation": b"\1"}]})
    lab.wait(lambda: "moveit/crate" in scene(lab).objects, "the crate")
    assert "moveit/shelf" not in scene(lab).objects
    assert scene(lab).objects["stove"].position == pytest.approx((0.7, 0, 0.02))
    lab.whole = {"world": {"collision_objects": things}}
    assert "crate" in lab.outcome(follow(lab, (0.4, 0.2, 0.3))[1]).error_string

    in_hand = box("crate", (0, 0, 0.03), (0.04, 0.04, 0.04), "panda_hand_tcp")
    attached = [{"link_name": "panda_hand_tcp", "object": in_hand}]
    change(robot_state={"attached_collision_objects": attached})
    assert lab.wait(lambda: scene(lab).held, "the crate to be held").position == pytest.approx(
        (0, 0, 0.03)
    )

    lab.whole = {"world": {"octomap": {"octomap": {"id": "OcTree", "data": [1, 2]}}}}
    assert "octomap" in lab.call(topics.RETURN_TO_START).message
    lab.whole = {}
    lab.send(topics.PLANNING_SCENE)
    lab.wait(lambda: not scene(lab).held and "moveit/crate" not in scene(lab).objects, "a clearing")


def test_a_pose_may_be_in_a_frame_of_tf_as_the_tracked_cook_is(lab):
    result = lab.outcome(lab.go_to(pose=stamped("bench", (0, 0.2, 0), (0, 1, 0, 0))))
    assert result.success, result.message
    tool = lab.task.arm.poses(np.array(lab.wait_state("idle").set_point)).tool_frame[0]
    assert tool[:3] == pytest.approx(
        np.array([[1, 0, 0, 0.4], [0, -1, 0, -0.2], [0, 0, -1, 0.3]]), abs=0.01
    )
    assert lab.status.sightings[0].position == pytest.approx((2, 0, 0.2), abs=0.03)


def test_the_standard_action_grips_and_the_joint_states_show_a_drop(lab):
    steps = scene(lab).model_dump_json(include={"steps": {0, 1, 2, 3}}, exclude_none=True)
    result = lab.outcome(lab.send_goal(topics.RUN_TASK, steps=steps))
    assert result.success, result.message
    gripper = lab.task.arm.profile.gripper
    sent = [(goal.position, goal.max_effort) for goal in lab.driver.goals]
    assert sent == [(gripper.open, gripper.force), (gripper.closed, gripper.force)]
    goal = lab.send_goal(topics.RUN_TASK, steps="[{wait: 30}]")
    lab.wait_for(topics.STATUS, time.time(), lambda status: status.step)
    lab.send(FINGERS, name=[gripper.joint], position=[0.0])
    assert lab.outcome(goal).code == "dropped"
