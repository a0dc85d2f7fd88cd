"""A participant goes through a study in Chromium, with somebody's own learner as one condition."""

import pytest
import yaml
from playwright.sync_api import expect

pytest.importorskip("rrc_msgs.msg")
from harness.rig import CORE, live
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.records.inference import infer
from rrc_ros.records.results import trial_rows
from rrc_ros.records.run import Setup

OWN = """from rrc_ros import LearningRule
class Steps(LearningRule):
    def learn(self, observation):
        self.weights += 20 * observation.saved
"""


def test_each_round_has_its_learner_and_the_page_does_not_tell_which(tab, tabletop, tmp_path):
    (tmp_path / "steps.py").write_text(OWN)
    scene = tabletop.scene.model_dump(mode="json") | {"duration": 6}
    (tmp_path / "short.yaml").write_text(yaml.safe_dump(scene))
    study = {"conditions": {"first": "bayes", "second": "steps.py:Steps"}, "tasks": "short.yaml"}
    study |= {"runs": 1, "instructions": "Keep the cup <low>."}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    files = {"study": str(tmp_path / "study.yaml"), "record": str(tmp_path / "bag")}
    options = SimulationGraph(**files, participant="p02", use_sim_time=True)
    modules, learned = (*CORE, "console", "study", "recorder"), []
    with live(options, modules, patient=True, console={"port": 0}) as rig:
        rig.listen(topics.CONSOLE_ADDRESS)
        tab.goto(rig.wait(lambda: rig.last(topics.CONSOLE_ADDRESS), "the address").data)
        expect(tab.get_by_text("Keep the cup <low>.")).to_be_visible()
        for number, button in enumerate(["Begin", "Next round"], start=1):
            tab.get_by_role("button", name=button).click(no_wait_after=True)
            rig.wait_state("moving")
            assert rig.last(topics.BELIEF).count == 0
            rig.wait(lambda: rig.status.at > 1.0, "the arm to be under way")
            rig.push((0, 0, -0.1))
            rig.wait(lambda: rig.last(topics.BELIEF).count, "the lesson")
            expect(tab.get_by_text(f"Round {number} of 2")).to_be_visible()
            shown = tab.locator("body").inner_text()
            assert not any(
                word in shown for word in ("first", "second", "Steps", "bayes", "push s")
            )
            assert not tab.locator(".mean, #who:visible").count()
            rig.wait_state("idle")
            learned += rig.last(topics.BELIEF).estimate.mean
        tab.get_by_role("button", name="Finish").click()
        expect(tab.get_by_text("Thank you for taking part.")).to_be_visible()

    (tmp_path / "steps.py").unlink()
    rows = list(trial_rows(infer([tmp_path / "bag"], Setup()).lessons, None))
    assert [(r["participant"], r["condition"], r["rule"][-5:], r["pushes"]) for r in rows[::4]] == [
        ("p02", "second", "Steps", 1),
        ("p02", "first", "bayes", 1),
    ]
    assert [row["weight"] for row in rows] == pytest.approx(learned)
    assert all(0.5 < row["path_length"] < 2 for row in rows)
