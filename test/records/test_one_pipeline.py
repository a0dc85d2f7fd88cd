"""One sequence of everything that teaches gives one lesson: simulated, live, inferred, replayed."""

import resource
import signal
import time
from types import SimpleNamespace

import numpy as np
import pytest

from rrc_ros.bags.bag import Bag
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.bags.wire import deserialize
from rrc_ros.choice.feedback import Feedback
from rrc_ros.interface import messages, topics
from rrc_ros.records import inference
from rrc_ros.records.report import write_report
from rrc_ros.records.run import Setup, read_run
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.lesson import Simulation
from rrc_ros.teaching.learner import Learner

KINDS = ["correction", "language", "off", "correction"]


def whereabouts(feedback):
    return [Scene.from_json(each.scene).objects["person"].position for each in feedback]


@pytest.fixture(scope="module")
def sequence(tabletop, tmp_path_factory):
    """A simulated run beside a walker, its bag, and each request as (time, service, fields)."""
    arm, objects = tabletop.arm, tabletop.scene.model_dump()["objects"]
    objects["person"]["track"] = {"topic": "pose", "speed": 0.3, "route": [(1.1, -0.7), (1.1, 0.5)]}
    tabletop = Task(arm, tabletop.scene.changed(objects=objects))
    path, learner = tmp_path_factory.mktemp("pipeline") / "bag", Learner(tabletop, "all-at-once", 3)
    (scene := path.with_name("scene.yaml")).write_text(tabletop.scene.to_json())
    objects["laptop"]["position"] = (0.6, 0.1, 0.015)
    moved, asked = Task(arm, tabletop.scene.changed(objects=objects)), []
    with BagRecorder(path, tabletop) as recorder:
        simulation = Simulation(learner, recorder=recorder)
        robot, loop = simulation.robot, simulation.loop

        def wait(seconds, *grips):
            for _ in range(round(seconds / 0.02)):
                robot.hands.hold(grips, robot.time)
                simulation.step()

        def push(*offset):
            target = arm.poses(robot.position).tool_position[0] + offset
            wait(0.7, Grip(arm.dof - 1, tuple(arm.chain.tool[:3, 3]), tuple(target), 15))
            wait(0.8)

        def ask(service, fields, operation, *arguments):
            asked.append((robot.time, service, fields))
            operation(*arguments)
            wait(0.2)

        simulation.start()
        wait(1.5)
        push(-0.1, 0, -0.05)
        for text in ("keep the cup upright", "keep away from the person"):
            said = Feedback.language(text, id=text)
            fields = {"feedback": messages.feedback_fields(said, arm.joint_names)}
            ask(topics.GIVE_FEEDBACK, fields, loop.pipeline.give, said)
        ask(topics.UNDO, {}, loop.pipeline.undo)
        loop.stop(simulation.driver.now)
        wait(0.5)
        loop.executor.resume(simulation.driver.now)
        ask(topics.FREEZE, {"data": True}, loop.pipeline.freeze, True)
        push(0.1, 0, 0.05)
        ask(topics.SET_RULE, {"name": "bayes"}, loop.pipeline.set_rule, "bayes")
        ask(topics.FREEZE, {"data": False}, loop.pipeline.freeze, False)
        ask(topics.SET_SCENE, {"json": moved.scene.to_json()}, loop.pipeline.set_task, moved)
        push(-0.1, 0, 0)
    assert [each.kind for each in learner.feedback] == KINDS
    for each, stood in zip(learner.feedback, whereabouts(learner.feedback), strict=True):
        (walker,) = simulation.walkers.places(each.time)
        assert stood == pytest.approx(walker.position, abs=0.03)
    assert np.ptp(whereabouts(learner.feedback), axis=0).max() > 0.3
    return SimpleNamespace(
        path=path,
        scene=str(scene),
        asked=asked,
        lesson=learner.lesson(),
        whereabouts=whereabouts(learner.feedback),
    )


def assert_same(lesson, sequence):
    """The same feedback, with the same weights after each piece."""
    theirs, ours = lesson["feedback"], sequence.lesson["feedback"]
    # A touch's id is its time, then a hash of whichever sample the detector had just read.
    names = [[(e["id"].split("-")[0], e["kind"]) for e in side] for side in (theirs, ours)]
    assert names[0] == names[1]
    weights = [[list(each["weights"].values()) for each in side] for side in (theirs, ours)]
    assert np.array(weights[0]) == pytest.approx(np.array(weights[1]), abs=1e-3)


@pytest.mark.parametrize("source", ["events", "torques"])
def test_inferred(sequence, source):
    run = read_run(sequence.path, Setup(source=source))
    assert_same(inference.learn([run]).json, sequence)
    assert whereabouts(run.feedback) == sequence.whereabouts


def test_live(sequence):
    pytest.importorskip("rrc_msgs.msg")
    from harness.rig import live
    from rrc_ros.nodes.bringup.graph import SimulationGraph

    fed = {each.name: each for each in (topics.CONTACT, topics.STATUS, topics.ACTIVE_PLAN)}
    asked, released = list(sequence.asked), set()
    options = SimulationGraph(scene=sequence.scene, rule="all-at-once", seed=3)
    with live(options, ["learner"], ready=False) as rig:
        rig.wait(lambda: rig.last(topics.BELIEF), "the learner")
        publishers = {name: rig.advertise(topic) for name, topic in fed.items()}
        rig.wait(lambda: all(p.get_subscription_count() > 1 for p in publishers.values()), "topics")
        rig.sleep(0.5)

        def answered():
            return released <= {u.feedback.id for u in rig.since(0, topics.UPDATES) if u.sentence}

        for topic, arrival, data in Bag(sequence.path).records({f"/{name}" for name in fed}):
            while asked and asked[0][0] < arrival * 1e-9 - 0.01:
                rig.wait(answered, "the touches so far")
                rig.do(asked[0][1], **asked.pop(0)[2])
            publishers[topic.name[1:]].publish(bytes(data))
            if topic.type == topics.CONTACT.type and deserialize(topic, data).phase == "release":
                released.add(deserialize(topic, data).id)
            time.sleep(0.004)
        rig.wait(answered, "the last push")
        assert_same(rig.lesson(), sequence)


def test_replayed(sequence, tmp_path, monkeypatch):
    pytest.importorskip("rclpy")
    from rrc_ros.nodes.bringup.network import private_network
    from rrc_ros.nodes.bringup.replay import ReplayGraph
    from rrc_ros.nodes.bringup.supervisor import Supervisor

    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    options = ReplayGraph(bag=str(sequence.path), record=str(tmp_path / "again"))
    specs = [spec for spec in options.nodes() if spec.module != "visualizer"]
    with private_network(), Supervisor(specs, tmp_path, f"/{options.namespace}") as nodes:
        assert nodes.processes["player"].wait(180) == 0, nodes.log("player")
    bag = Bag(tmp_path / "again")
    *_, (topic, _, data) = bag.records({bag.find(topics.BELIEF.name, topics.BELIEF.type)})
    means = [weight["mean"] for weight in sequence.lesson["weights"].values()]
    assert deserialize(topic, data).estimate.mean == pytest.approx(means, abs=1e-3)
    assert_same(inference.learn([run := read_run(bag.path)]).json, sequence)
    assert np.array(whereabouts(run.feedback)) == pytest.approx(
        np.array(sequence.whereabouts), abs=0.02
    )


def test_a_report_that_cannot_be_written_leaves_the_earlier_one(sequence, tmp_path):
    (report := tmp_path / "report.html").write_text("earlier")
    study, limits = (
        inference.infer([sequence.path], Setup()),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write_report(report, study)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
