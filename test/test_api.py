"""`import rrc_ros`, as a notebook uses it."""

import ast
import json
import pickle
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import rrc_ros as rrc

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def plans(tabletop):
    return [rrc.Planner(tabletop).plan({"table": weight}) for weight in (8, -8)]


@pytest.fixture(scope="module")
def taught(tabletop, plans):
    learner = rrc.Learner(tabletop, seed=4)
    learner.learn(rrc.Feedback.comparison(*plans))
    learner.learn(rrc.Feedback.off(plans[0], at=4))
    return learner


def test_importing_it_loads_nothing_heavy():
    code = "import sys, rrc_ros; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_weights_go_by_name(tabletop, taught):
    planner = rrc.Planner(tabletop)
    for named, vector in (({"laptop": 8}, [0, 0, 8, 0]), (taught.estimate, taught.estimate.mean)):
        assert planner.plan(named).positions == pytest.approx(planner.plan(vector).positions)
    assert taught.estimate["laptop"] == taught.estimate.mean[2]
    assert "stove" not in taught.estimate


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda task: rrc.Planner(task).plan({"labtop": 8}), "has table, cup, laptop"),
        (lambda task: rrc.Planner(task).plan({"laptop": "much"}), "must be a number"),
        (lambda task: rrc.Planner(task).plan("laptop=8"), "one finite weight"),
        (lambda task: rrc.Learner(task).estimate["labtop"], "^No feature 'labtop'"),
        (lambda task: rrc.Learner(task).learn("be careful"), "Feedback.language"),
        (lambda task: rrc.Learner(task).learn(rrc.Feedback.comparison(1, 2)), "Trajectory"),
        (lambda task: rrc.Learner(task).learn(rrc.Feedback.language("sing")), "sing"),
        (lambda task: rrc.Learner(task.scene), "Make a task"),
        (lambda task: rrc.Task("panda", "tabletop"), "load_arm"),
        (lambda task: rrc.read_run("x.csv"), "x.csv"),
        (lambda task: task.scene.changed(duraton=3), "duraton"),
    ],
)
def test_a_mistake_gets_its_remedy(tabletop, mistake, words):
    with pytest.raises(rrc.InputError, match=words):
        mistake(tabletop)


def test_each_kind_has_a_constructor_that_teaches_its_way(tabletop, plans):
    (low, high), learner = plans, rrc.Learner(tabletop)
    for feedback in (
        rrc.Feedback.correction(high, 5.0, (low.position(5) - high.position(5)) / 2),
        rrc.Feedback.comparison(better=low, worse=high),
        rrc.Feedback.demonstration(low),
        rrc.Feedback.improvement(high, better=low),
        rrc.Feedback.language("stay close to the table"),
        rrc.Feedback.proxy({"table": 8}),
        rrc.Feedback.reward(low),
        rrc.Feedback.reward(high, good=False),
        rrc.Feedback.off(high, at=4),
        rrc.Feedback.off(low, at=4, stopped=False),
        rrc.Feedback.credit(low, at=4),
    ):
        learner.reset()
        assert learner.learn(feedback).estimate["table"] > 0.1, feedback
    vase = rrc.Task(tabletop.arm, rrc.load_scene("vase"))
    learner = rrc.Learner(rrc.Task(vase.arm, vase.scene.changed(past=None)))
    assert learner.learn(rrc.Feedback.initial_state(vase.scene)).estimate["vase"] > 1


def test_everything_prints_in_a_line_or_two(taught, plans):
    update = taught.updates[0]
    for item in (taught, taught.task, taught.task.arm, update, update.feedback, plans[0]):
        assert 10 < len(repr(item)) < 300, type(item)
    assert update.sentence in repr(update)


@pytest.mark.parametrize("tuning", [{}, {"rule": "all-at-once", "step": 5.0}])
def test_a_learner_can_be_pickled(tabletop, plans, tuning):
    learner = rrc.Learner(tabletop, seed=2, **tuning)
    learner.learn(rrc.Feedback.correction(plans[1], 5.0, [0, 0.2, 0, 0, 0, 0, 0]))
    assert pickle.loads(pickle.dumps(learner)).lesson() == learner.lesson()


def test_the_table_and_the_plot_show_each_step(taught):
    rows = [row for row in taught.table().to_pylist() if row["feature"] == "laptop"]
    means = [taught.task.prior_weights[2], *(u.estimate["laptop"] for u in taught.updates)]
    assert [(row["kind"], row["mean"]) for row in rows] == list(
        zip(["", "comparison", "off"], means, strict=True)
    )
    assert list(taught.plot().axes[2].lines[0].get_ydata()[:3]) == means


@pytest.mark.parametrize("how", ["instance", "name", "file"])
def test_a_feature_that_is_defined_anew_is_the_new_one(tabletop, plans, how, tmp_path, monkeypatch):
    learner = None
    for sign in (1, -1):
        code = (
            "from rrc_ros import Feature\nclass Mine(Feature):\n"
            f"    def value(self, poses, layout): return {sign} * poses.tool_position[:, 2] / 0.4"
        )
        (file := tmp_path / "mine.py").write_text(code)
        exec(code, names := {"__name__": "__main__"})
        monkeypatch.setattr(sys.modules["__main__"], "Mine", names["Mine"], raising=False)
        entry = {
            "instance": names["Mine"](),
            "name": {"type": "__main__:Mine"},
            "file": {"type": f"{file}:Mine"},
        }[how]
        task = rrc.Task(tabletop.arm, tabletop.scene.changed(features={"mine": entry}))
        learner = learner or rrc.Learner(task)
        learner.set_task(task)
        learner.learn(rrc.Feedback.comparison(*plans, id="once"))
        assert np.sign(learner.estimate["mine"] - task.prior_weights[0]) == sign


def test_the_notebook_runs():
    cells = json.loads((ROOT / "docs/examples/teach.ipynb").read_text())["cells"]
    names = {"__name__": "__main__"}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    learner = names["learner"]
    untaught = rrc.Learner(learner.task).estimate
    assert all(learner.estimate[n] > untaught[n] + 1 for n in ("table", "laptop", "elbow"))


def test_the_readme_s_example_keeps_away_from_the_laptop():
    names = {}
    exec((ROOT / "README.md").read_text().split("```python")[1].split("```")[0], names)
    task, laptop = names["task"], 1 + names["task"].names.index("laptop")
    untaught = rrc.Planner(task).plan(task.prior_weights)
    assert task.costs(names["plan"])[laptop] < task.costs(untaught)[laptop]


def test_the_reference_is_that_of_the_docstrings():
    made = runpy.run_path(str(ROOT / "docs/make_api.py"))
    assert made["PAGE"].read_text(encoding="utf-8") == made["page"](), "run docs/make_api.py"


def test_no_two_classes_share_a_name():
    trees = (
        ast.parse(path.read_text())
        for path in (ROOT / "rrc_ros").rglob("*.py*")
        if path.suffix != ".pyc"
    )
    names = Counter(n.name for tree in trees for n in ast.walk(tree) if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
