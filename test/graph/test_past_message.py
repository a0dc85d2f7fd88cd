"""The state of the table, told to a running learner."""

import pytest

from harness.rig import live
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner


def test_a_message_teaches_what_the_scene_file_does(panda, tmp_path):
    scene, untold = load_scene("vase"), tmp_path / "untold.yaml"
    untold.write_text(scene.model_copy(update={"past": None}).to_json())
    with live(SimulationGraph(scene=str(untold), person=False), ["learner"], ready=False) as rig:
        assert rig.lesson()["weights"]["vase"]["mean"] < 0.5
        rig.do(topics.GIVE_FEEDBACK, feedback={"kind": "initial_state", "scene": scene.to_json()})
        told = [weight["mean"] for weight in rig.lesson()["weights"].values()]
    assert told == pytest.approx(Learner(Task(panda, scene)).estimate.mean)
