"""A study on the live graph: what is recorded and remembered is what the learner did."""

import time
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rrc_msgs.msg")

from harness.rig import CORE, live
from rrc_ros.bags.bag import Bag
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.records.run import Setup, read_run
from rrc_ros.teaching.profiles import profile_path


def kill_the_learner_as_it_writes(rig):
    """The ids of the feedback that it acknowledged before it died."""
    journal, acknowledged = Path(f"{profile_path('p01')}-journal"), []
    for count in range(100):
        told = {"kind": "off", "text": "continue", "at": 2.0, "id": f"told-{count}"}
        answer = rig.ask(topics.GIVE_FEEDBACK, feedback=told)
        deadline = time.monotonic() + 0.5 * (count > 1)
        while time.monotonic() < deadline:
            if journal.exists():
                rig.nodes.restart("learner")
                return acknowledged
        assert rig.result(answer).success
        acknowledged.append(told["id"])
    pytest.fail("The learner was never seen writing.")


def restored(rig):
    return {each.feedback.id for each in rig.since(0, topics.UPDATES) if each.status == "restored"}


def test_a_live_trial_is_inferred_again_from_its_bag(tmp_path, rrc_infer):
    bag = tmp_path / "trial"
    options = SimulationGraph(
        record=str(bag), profile="p01", repeat=False, seed=5, use_sim_time=True
    )
    with live(options, (*CORE, "recorder", "study"), patient=True) as rig:
        rig.wait(lambda: any(bag.glob("*.mcap")), "the recorder")
        assert not rig.call(topics.END_TRIAL).success
        rig.do(topics.START_TRIAL, participant="p01", condition="push")
        assert not rig.call(topics.START_TRIAL, participant="p02").success
        rig.run_task()
        rig.push([0, 0, -0.1])
        rig.wait_for(topics.UPDATES, 0, status="learned")
        rig.do(topics.FREEZE, data=True)
        since = time.time()
        rig.push([0, 0, 0.1])
        rig.wait_for(topics.UPDATES, since, status="ignored")
        rig.do(topics.FREEZE, data=False)
        rig.do(topics.END_TRIAL)

        acknowledged = kill_the_learner_as_it_writes(rig)
        belief = rig.wait_for(topics.BELIEF, time.time())
        rig.wait(lambda: len(restored(rig)) == belief.count, "the profile to be restored")
        assert set(acknowledged) < restored(rig)
        rig.sleep(1.0)  # The recorder must find the new learner too.

    events, torques = (rrc_infer(bag, "--from", each).json for each in ("events", "torques"))
    assert len(events["feedback"]) == len(torques["feedback"]) == belief.count
    assert [weight["mean"] for weight in events["weights"].values()] == list(belief.estimate.mean)
    # The bag begins after the live detector did, so their offsets differ by about 0.1 N m.
    means = np.array([weight["mean"] for weight in torques["weights"].values()])
    assert np.abs((means - belief.estimate.mean) / belief.prior.sd).max() < 0.4
    [trial] = read_run(bag, Setup()).trials
    assert (trial.participant, trial.condition, trial.name) == ("p01", "push", "1")
    assert (trial.effort.pushes, len(trial.feedback)) == (2, 1)
    assert rig.command.type not in {topic.type for topic in Bag(bag).topics}
