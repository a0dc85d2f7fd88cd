"""A researcher's own learner and person, as docs/own-learner.md shows them."""

import pickle
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from rrc_ros import Feedback, InputError, Learner, LearningRule, Planner, SimulatedPerson
from rrc_ros.sim.own_people import make_person
from rrc_ros.teaching.rule_names import rule_text, split_rule
from rrc_ros.teaching.session import Session


class Sampler(LearningRule):
    """Importance sampling, with an interval."""

    def start(self):
        self.draws = np.abs(self.random.normal(0, 6, (500, len(self.weights))))
        self.scores = np.zeros(500)

    def learn(self, observation):
        self.scores += observation.log_likelihood(self.draws)
        shares = np.exp(self.scores - self.scores.max())
        self.weights = np.average(self.draws, 0, shares)
        self.sd = np.sqrt(np.average((self.draws - self.weights) ** 2, 0, shares))


@pytest.fixture(scope="module")
def push(tabletop):
    plan, low = (Planner(tabletop).plan({"table": weight}) for weight in (0, 10))
    return lambda: Feedback.correction(plan, 5.0, low.position(5.0) - plan.position(5.0))


def test_the_page_runs_and_its_bag_opens_without_the_code(desk, blocks, rrc, monkeypatch, capsys):
    lines = "".join(text for language, text in blocks("own-learner.md") if language == "sh")
    results = [rrc(*shlex.split(line, comments=True)[1:]) for line in lines.splitlines()]
    assert [result.error for result in results] == [None] * 4
    simulated, recorded, again, nudged = (result.json for result in results)
    assert simulated["feedback"] and simulated["feedback"][0]["confidence"] is None
    assert recorded["weights"] == simulated["weights"] != again["weights"]
    assert nudged["pushes"] and nudged["regret_after"] < nudged["regret_before"]

    monkeypatch.syspath_prepend(desk)
    exec(next(text for _, text in blocks("own-learner.md") if "read_run" in text), names := {})
    del sys.modules["adagrad"]
    assert names["learner"].lesson()["weights"] == again["weights"]

    Path("adagrad.py").write_text("open('ran', 'w')")
    opened = rrc("infer", "run1", "--report", "r.html", "--table", "t.csv")
    assert opened.error is None and opened.json["feedback"] == simulated["feedback"]
    assert not any(word in Path("r.html").read_text() for word in ("interval", "Confidence"))
    assert "Give --rule" in str(rrc("infer", "run1", "--from", "torques").error)
    shown = rrc("infer", "run1", "--demonstration", "t.csv", "--separately")
    assert "Give --rule" in str(shown.error)
    assert rrc("infer", "run1", "--rule", "bayes").error is None
    assert not Path("ran").exists()


def test_it_learns_from_real_peoples_torques(desk, rrc, shared):
    jaco, folder = Path(__file__).parents[2] / "bench/jaco", shared / "data/jaco_pushes"
    profile = (jaco / "robot.yaml").read_text().splitlines()
    kept = [line for line in profile if not line.startswith("urdf:")]
    Path("jaco.yaml").write_text("\n".join([*kept, f"urdf: {folder / 'j2s7s300.urdf'}"]))
    options = "--robot", "jaco.yaml", "--scene", jaco / "scene.yaml", "--rule", "adagrad.py:AdaGrad"
    found = rrc("infer", folder / "single/p00_table.csv", *options).json
    assert found["weights"]["table"]["mean"] > found["prior"]["table"]["mean"] + 1


def test_previews_and_undo_leave_no_trace(tabletop, push):
    given, first = Sampler(), push()
    learner, plain = Learner(tabletop, given, seed=1), Learner(tabletop, Sampler, seed=1)
    learner.preview(push())
    learner.learn(first)
    learner.undo(learner.learn(Feedback.proxy({"cup": 9})).feedback.id)
    assert learner.estimate["table"] == plain.learn(first).estimate["table"] > 5
    assert (learner.estimate.low < learner.estimate.high).all() and not vars(given)
    assert pickle.loads(pickle.dumps(learner)).estimate["table"] == learner.estimate["table"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("1 / 0", r"broken.py, line 5: ZeroDivisionError"),
        ("self.weights = self.weights * float('nan')", "one finite weight for each"),
        ("self.sd = -1", "not negative"),
    ],
)
def test_a_fault_in_it_is_named_and_changes_nothing(desk, tabletop, push, line, reason):
    Path("broken.py").write_text(
        "from rrc_ros import LearningRule\nclass Broken(LearningRule):\n"
        f"    def learn(self, observation):\n        self.weights += 1\n        {line}\n"
    )
    learner = Learner(tabletop, "broken.py:Broken")
    with pytest.raises(InputError, match=reason):
        learner.learn(push())
    assert learner.samples(1)[0] == pytest.approx(tabletop.prior_weights)


def test_a_negative_weight_without_an_interval_can_be_published(tabletop):
    class Lofty(LearningRule):
        def start(self):
            self.weights[0] = -3

    assert list(Learner(tabletop, Lofty).samples(2)[:, 0]) == [-3, -3]


def test_options_are_literals_and_must_exist(desk, tabletop):
    options = {"step": 0.5, "name": "a:b (c)", "weights": [1, 2]}
    assert split_rule(rule_text("lab (old)/a.py:B", options)) == ("lab (old)/a.py:B", options)
    with pytest.raises(InputError, match="Cannot read the options"):
        split_rule("all-at-once(step=open('ran', 'w'))")
    with pytest.raises(InputError, match="no option 'stepp'"):
        Learner(tabletop, "adagrad.py:AdaGrad(stepp=1)")


def test_a_live_session_loads_no_rule_that_a_message_names(desk, tabletop):
    session = Session.begin(desk / "session", tabletop, "adagrad.py:AdaGrad", "", 0)

    def change(rule):
        return session.change(lambda: session.pipeline.set_rule(rule), rule=rule)

    Path("other.py").write_text("open('ran', 'w')")
    with pytest.raises(InputError, match="loads no code"):
        change("other.py:Rule")
    assert change("bayes") and change("adagrad.py:AdaGrad(step=1)") and not Path("ran").exists()


def test_a_person_may_stop_the_arm_and_change_their_mind(tabletop):
    class Fickle(SimulatedPerson):
        def push(self, view):
            self.weights = self.weights[::-1]
            return "stop"

    person = make_person(tabletop, np.arange(4.0), Fickle)
    states = enumerate(["moving", "stopped", "stopped"])
    assert [person.act(t, tabletop.start, s).button for t, s in states] == ["stop", None, "resume"]
    assert (person.pushes, list(person.weights)) == (1, [3, 2, 1, 0])
