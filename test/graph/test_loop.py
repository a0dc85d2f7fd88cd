"""The simulated arm, detector, learner, planner and executor, as processes over DDS."""

import json
import signal
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest

from harness.audit import Ban, brakes, unsafe
from harness.rig import stamped
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.execution import retreat
from rrc_ros.interface import messages, topics
from rrc_ros.interface.topics import Service

AWAY_FROM_THE_LAPTOP = (-0.15, 0, 0)
NODES = ("sim_arm", "contact_detector", "reward_learner", "planner", "executor")


def give(rig, kind, **fields):
    feedback = messages.feedback_fields(Feedback(kind, **fields), rig.task.arm.joint_names)
    return rig.call(topics.GIVE_FEEDBACK, feedback=feedback)


def outcome(rig, since, **fields):
    return rig.wait_for(topics.UPDATES, since, lambda u: u.status != "provisional", **fields)


def commands(rig, first=0):
    joints, sent = rig.task.arm.joint_names, rig.heard[rig.command][first:]
    return [(at, messages.read_command(message, joints)) for at, message in sent]


def weight(rig, name):
    return rig.lesson()["weights"][name]["mean"]


def test_push_is_one_lesson_and_the_new_plan_reaches_the_goal(rig):
    task, since, before = rig.task, time.time(), weight(rig, "laptop")
    goal = rig.go_to()
    rig.wait_for(topics.STATUS, since, lambda status: status.at > 3.5, state="moving")
    first = rig.last(topics.ACTIVE_PLAN)
    release = rig.push(AWAY_FROM_THE_LAPTOP, seconds=1.0)
    update = outcome(rig, since)
    assert (update.status, update.feedback.id) == ("learned", release.id)
    assert rig.wait_for(topics.BELIEF, since, provisional=True).count == 0
    assert weight(rig, "laptop") > before + 2
    last = rig.wait_for(topics.ACTIVE_PLAN, since, feedback_id=release.id, provisional=False)
    old, new = (messages.read_plan(p, task.arm.joint_names).trajectory for p in (first, last))
    laptop = 1 + task.names.index("laptop")
    assert task.costs(new)[laptop] < task.costs(old.between(new.start_time, old.end_time))[laptop]
    assert rig.outcome(goal).success
    assert rig.position == pytest.approx(task.goal, abs=0.04)
    assert len(rig.lesson()["feedback"]) == 1
    assert not unsafe(task, commands(rig), [])


def test_push_that_never_ends_is_kept_once_and_is_no_stop(rig):
    rig.keep_moving(latest=0.3)
    since = time.time()
    rig.grip((-2, 0, 0), force=15)
    update = outcome(rig, since)
    rig.sleep(0.3)
    assert (update.status, update.feedback.kind) == ("learned", "correction")
    assert rig.last(topics.HEARTBEAT).touching
    assert {event.kind for event in rig.since(since, topics.CONTACT)} == {"correction"}
    assert (rig.status.state, rig.status.rate) == ("moving", pytest.approx(0.4, abs=0.3))
    rig.let_go()
    rig.wait_untouched()
    assert len(rig.lesson()["feedback"]) == 1


def test_hit_halts_without_learner_or_planner_and_holds_until_resumed(rig):
    rig.keep_moving(0.3, latest=0.6)
    since, frozen = time.time(), [rig.nodes.processes[name] for name in ("learner", "planner")]
    try:
        for process in frozen:
            process.send_signal(signal.SIGSTOP)
        rig.hit()
        stopped = messages.read_time(rig.wait_state("stopped").header.stamp)
    finally:
        for process in frozen:
            process.send_signal(signal.SIGCONT)
    assert outcome(rig, since, status="learned").feedback.kind == "off"
    rig.wait_untouched()
    rig.sleep(retreat.DURATION + 0.3)
    assert rig.status.state == "stopped"
    # On the arm's clock, which a busy machine slows.
    sent = [(command.start, command) for _, command in commands(rig, -20)]
    assert not unsafe(rig.task, sent, [Ban(stopped + retreat.DURATION, np.inf, "the stop")])
    assert "resume" in rig.call(topics.START).message
    rig.resume()
    rig.wait_state("moving")


@pytest.mark.parametrize(("service", "kinds"), [(topics.STOP, ["off"]), (topics.PAUSE, [])])
def test_stop_teaches_and_pause_does_not(rig, service, kinds):
    rig.keep_moving(0.3)
    since = time.time()
    rig.do(service)
    rig.sleep(0.3)
    rig.do(topics.STOP)  # The arm holds already, so this one never teaches.
    outcome(rig, since, status="ignored")
    assert [each["kind"] for each in rig.lesson()["feedback"]] == kinds


def test_action_refuses_with_a_reason_and_can_be_cancelled(rig):
    rig.keep_moving()
    for fields, code, words in (
        ({"positions": [9.0] * 7}, "unreachable", "unreachable"),
        ({"positions": [0.0]}, "refused", "7 joints"),
        ({"positions": [np.nan] * 7}, "refused", "finite"),
        ({"pose": stamped("panda_link0", (1.4, 0, 0.4))}, "unreachable", "cannot reach"),
        ({"pose": stamped("shelf", (0.4, 0, 0.4))}, "unknown_frame", "laptop"),
        ({"pose": stamped("", (0.4, 0, 0.4))}, "unknown_frame", "panda_link0"),
    ):
        result = rig.outcome(rig.go_to(**fields))
        assert (result.success, result.code) == (False, code)
        assert words in result.message
    replaced = rig.go_to(positions=rig.task.goal.tolist())
    goal = rig.go_to(positions=list(map(float, rig.task.arm.profile.home)))
    rig.wait_state("moving")
    rig.result(goal.cancel_goal_async())
    assert (rig.outcome(replaced).code, rig.outcome(goal).code) == ("replaced", "cancelled")
    rig.wait_state("idle")


def test_a_trajectory_is_scored_by_the_lesson_whatever_its_timing(rig):
    def scored(seconds):
        path = Trajectory(np.array([0.0, seconds]), np.array([rig.task.start, rig.task.goal]))
        fields = messages.trajectory_fields(path, rig.task.arm.joint_names)
        return rig.do(topics.SCORE, trajectory=fields)

    before = scored(1.0)
    assert give(rig, "proxy", values={"laptop": 9.0}).success
    rig.wait(lambda: scored(1.0).weights != before.weights, "the planner to hear of it")
    after = scored(20.0)
    assert after.weights == rig.last(topics.BELIEF).estimate.mean
    assert after.features == pytest.approx(before.features, rel=1e-3)
    assert after.cost == pytest.approx(after.smoothness + np.dot(after.features, after.weights))
    assert "no points" in rig.call(topics.SCORE).message


def test_guiding_by_hand_is_a_demonstration(rig):
    rig.do(topics.RETURN_TO_START)
    rig.wait_for(topics.STATUS, time.time(), state="returning")
    rig.wait_state("idle")
    since, arm = time.time(), rig.task.arm
    rig.do(topics.GUIDE, data=True)
    for target in np.array([[0.42, 0, 0.2], [0.36, 0.45, 0.3]]):
        rig.grip(target - arm.poses(rig.position).tool_position[0], force=30, speed=0.3)
        rig.wait(
            lambda t=target: arm.poses(rig.position).tool_position[0, 1] > t[1] - 0.12, "the hand"
        )
    rig.do(topics.GUIDE, data=False)
    rig.let_go()
    shown = rig.wait_for(topics.UPDATES, since, lambda u: u.feedback.id.startswith("guided"))
    assert (shown.status, shown.feedback.kind) == ("learned", "demonstration"), shown.sentence
    path = messages.read_feedback(shown.feedback, arm.joint_names).paths[0]
    assert arm.poses(path.positions).tool_position[:, 2].min() < 0.3


def test_every_kind_is_taken_and_the_question_can_be_answered(rig):
    rig.run_task(until=0.1)
    asked = rig.do(topics.GET_QUESTION, kinds=["comparison"]).question
    paths = messages.read_question(asked, rig.task.arm.joint_names).paths
    given = {
        "comparison": {"paths": paths},
        "demonstration": {"paths": paths[:1]},
        "improvement": {"paths": paths[:1]},
        "correction": {"at": 5.0, "vector": (0, -0.1, 0, -0.1, 0, 0, 0)},
        "off": {"at": 3.0},
        "language": {"text": "Keep away from the LAPTOP!"},
        "proxy": {"values": {"laptop": 5.0}},
        "reward": {"text": "-1"},
        "credit": {"at": 2.0},
    }
    for kind, fields in given.items():
        assert (answer := give(rig, kind, **fields)).success, answer.message
    assert [each["kind"] for each in rig.lesson()["feedback"]] == list(given)
    assert "Cannot ask" in rig.call(topics.GET_QUESTION, kinds=["wink"]).message


def test_bad_feedback_is_refused_with_the_reason_and_repeats_count_once(rig):
    point = {"positions": [np.nan] * 7}
    line = {"points": [point, point | {"time_from_start": {"sec": 1}}]}
    for fields, words in (
        ({"kind": "wink"}, "choose from"),
        ({"kind": "language", "text": "sing me a song"}, "nothing that I can change"),
        ({"kind": "demonstration", "paths": [line]}, "NaN"),
        ({"kind": "demonstration", "paths": [line | {"joint_names": ["elbow"]}]}, "elbow"),
        ({"kind": "proxy", "values": [1.0]}, "value_names"),
        ({"kind": "off", "at": 2.0, "scene": "{"}, "JSON"),
    ):
        answer = rig.call(topics.GIVE_FEEDBACK, feedback=fields)
        assert (answer.success, answer.update.status) == (False, "refused")
        assert words in answer.message
    since = time.time()
    for name in ("twice", "twice", "last"):
        rig.send(topics.FEEDBACK, kind="off", at=3.0, id=name)
    rig.wait_for(topics.BELIEF, since, feedback_id="last")
    assert [each["id"] for each in rig.lesson()["feedback"]] == ["twice", "last"]


def test_each_of_many_messages_that_come_at_once_is_answered(rig):
    rig.send(topics.FEEDBACK, kind="wink", id="first")
    since, names = time.time(), [f"burst-{count}" for count in range(500)]
    for name in names:
        rig.send(topics.FEEDBACK, kind="wink", id=name)
    rig.wait_for(topics.UPDATES, since, lambda update: update.feedback.id == names[-1])
    answered = [update.feedback.id for update in rig.since(since, topics.UPDATES)]
    assert [name for name in answered if name != "first"] == names


def test_no_request_ends_the_learner(rig):
    lesson = rig.lesson()
    for service, fields in (
        (topics.SET_PROFILE, {"name": "/proc/none/p.rrcprofile"}),
        (topics.SET_PROFILE, {"name": "~nobody-at-all/p.rrcprofile"}),
        (topics.SET_SCENE, {"json": "[" * 2000}),
        (topics.SET_SCENE, {"json": rig.task.scene.changed(duration=10000).to_json()}),
    ):
        assert not rig.call(service, **fields).success
    assert rig.lesson() == lesson


def test_the_arm_gets_its_plan_although_the_scene_changes_without_pause(rig):
    scenes = cycle(rig.task.scene.changed(name=name).to_json() for name in "ab")
    rig.keep_moving()
    rig.do(topics.PAUSE)
    rig.meanwhile = lambda: rig.ask(topics.SET_SCENE, json=next(scenes))
    try:
        rig.resume()
        assert rig.wait_state("moving", "fault").state == "moving"
    finally:
        rig.meanwhile = lambda: None
    rig.do(topics.SET_SCENE, json=rig.task.scene.to_json())


def test_undo_freeze_rule_and_profile(rig):
    prior = rig.lesson()
    give(rig, "off", at=3.0)
    taught = rig.lesson()
    rig.do(topics.FREEZE, data=True)
    assert "frozen" in give(rig, "off", at=4.0).message
    rig.do(topics.FREEZE, data=False)
    assert not rig.call(topics.SET_RULE, name="magic").success
    rig.do(topics.SET_RULE, name="none")
    assert weight(rig, "laptop") == prior["weights"]["laptop"]["mean"]
    rig.do(topics.SET_RULE, name="bayes")
    rig.do(topics.SET_PROFILE, name="guest")
    assert rig.lesson() == prior
    rig.do(topics.SET_PROFILE, name="")
    assert rig.lesson() == taught != prior
    rig.do(topics.UNDO)
    assert rig.lesson() == prior
    assert rig.call(topics.UNDO).message == "Nothing to undo."


def test_scene_change_is_replanned_for_and_never_loads_code(rig, tmp_path):
    rig.keep_moving()
    scene, since = json.loads(rig.task.scene.to_json()), time.time()
    scene["objects"]["laptop"]["position"][0] -= 0.1
    rig.do(topics.SET_SCENE, json=json.dumps(scene))
    rig.wait_for(topics.ACTIVE_PLAN, since)
    assert rig.wait_for(topics.STATUS, time.time()).scene == rig.last(topics.SCENE).revision
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    scene["features"]["mine"] = {"type": f"{tmp_path}/mine.py:Mine"}
    assert "did not start with" in rig.call(topics.SET_SCENE, json=json.dumps(scene)).message
    assert not (tmp_path / "ran").exists()


def test_killed_learner_and_executor_rejoin_with_the_lesson_and_no_motion(rig):
    rig.keep_moving()
    assert give(rig, "off", at=3.0).success
    lesson, scene, since = rig.lesson(), rig.last(topics.SCENE), time.time()
    rig.nodes.restart("learner")
    again = rig.wait_for(topics.SCENE, since)
    assert (again.json, again.session) == (scene.json, scene.session)
    assert rig.wait_for(topics.BELIEF, since).count == 1
    spec = rig.nodes.specs["executor"]
    rig.nodes.specs["executor"] = replace(
        spec, parameters=spec.parameters | {"autostart": "planner"}
    )
    rig.nodes.restart("executor")
    killed = time.time()
    rig.wait_ready()
    rig.sleep(0.8)
    assert not rig.since(killed, rig.command)
    rig.keep_moving()
    assert rig.lesson() == lesson


def test_manual_lists_every_name_and_parameter(rig):
    manual = (Path(__file__).parents[2] / "docs" / "ros.md").read_text()
    for entry in vars(topics).values():
        if isinstance(entry, topics.Topic | Service):
            kind = entry.type.split("/")
            assert f"| `{entry.name}` | `{kind[0]}/{kind[2]}` |" in manual
    for node in NODES:
        listing = Service(f"{node}/list_parameters", "rcl_interfaces/srv/ListParameters")
        names = set(rig.call(listing).result.names) - {
            "use_sim_time",
            "start_type_description_service",
        }
        describing = Service(f"{node}/describe_parameters", "rcl_interfaces/srv/DescribeParameters")
        for parameter in rig.call(describing, names=sorted(names)).descriptors:
            assert parameter.description
            assert f"| `{parameter.name}` |" in manual
    rig.sleep(1.2)  # Each reports once a second, and the graph may be younger.
    assert {d.status[0].name for d in rig.since(0, topics.DIAGNOSTICS)} == {
        f"/rrc_sim/{n}" for n in NODES
    }


def test_ctrl_c_ends_every_node_cleanly_after_a_hold(graph):
    graph.keep_moving()
    since = time.time()
    for module in reversed(graph.nodes.processes):
        graph.nodes.processes[module].send_signal(signal.SIGINT)
        if module == "executor":
            graph.wait(
                lambda: (last := commands(graph, -1)[0])[0] > since and brakes(last[1]), "a hold"
            )
    for module, process in graph.nodes.processes.items():
        assert process.wait(60) == 0, graph.nodes.log(module)
        assert "Traceback" not in (log := graph.nodes.log(module)), log
