"""`rrc study`, from the file to the figures."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from rrc_ros.planning.planner import Planner
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.study.cases import StudyCase
from rrc_ros.study.runner import run_study


@pytest.fixture
def small(desk, tabletop):
    """The documented study, cut down to two people, two conditions and one short run."""
    Path("short.yaml").write_text(
        yaml.safe_dump(tabletop.scene.model_dump(mode="json") | {"duration": 6})
    )
    study = yaml.safe_load(Path("study.yaml").read_text())
    study["conditions"] = dict(list(study["conditions"].items())[:2])
    study |= {"people": {"count": 2, "wants": {"laptop": [8, 12]}}, "pushes": 1, "runs": 2}
    study |= {"tasks": "short.yaml", "unseen": "tabletop"}
    Path("study.yaml").write_text(yaml.safe_dump(study))


def rows(path):
    with Path(path).open() as file:
        return list(csv.DictReader(file))


def test_a_study_runs_resumes_and_agrees_with_its_bags(small, rrc, panda, blocks, capsys):
    first = rrc("study", "study.yaml", "--jobs", 2)
    assert first.error is None and (first.json["cases"], first.json["kept"]) == (4, 0)
    table, task = rows("study-results/trials.csv"), Task(panda, load_scene("short.yaml"))
    assert [bool(row["low"]) for row in table[::4]] == [False, True, True, False]
    for name in ("summary", "curves", "differences", "weights"):
        assert Path(f"study-results/figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "Bayes" in Path(f"study-results/figures/{name}.svg").read_text()

    learned, true = np.array([(row["weight"], row["true_weight"]) for row in table[:4]], float).T
    costs = [task.cost(Planner(task).plan(weights), true) for weights in (learned, true)]
    assert float(table[0]["regret"]) == pytest.approx(costs[0] - costs[1], abs=1e-6)

    wants = f"laptop={true.max()}"
    report = "--report", "r.html", "--figures", "f"
    bags = [f"study-results/{row['file']}" for row in table[::4]]
    assert rrc("infer", *bags, "--table", "t.csv", "--wants", wants, *report).error is None
    assert "Paired differences" in Path("r.html").read_text() and Path("f/summary.pdf").exists()
    for ours, theirs in zip(table, rows("t.csv"), strict=True):
        same = ["participant", "condition", "trial", "rule", "task", "weight", "low", "pushes"]
        assert [ours[key] for key in same] == [theirs[key] for key in same]
        close = ["effort", "path_length", "feature_mean"]
        close += ["regret", "regret_before", "path_deviation"] * (ours["participant"] == "p01")
        for key in close:
            assert float(ours[key]) == pytest.approx(float(theirs[key]), rel=0.1, abs=0.02), key

    # Only the case that was cut short, and those of the changed learner, are simulated again.
    next(Path("study-results/cases").glob("p01_Bayes*")).unlink()
    Path("adagrad.py").write_text(Path("adagrad.py").read_text().replace("4.0", "1.0"))
    assert rrc("study", "study.yaml", "--jobs", 2).json["kept"] == 1
    again = rows("study-results/trials.csv")
    assert [old == new for old, new in zip(table[1::4], again[1::4], strict=True)] == [0, 1, 1, 0]
    assert len(list(Path("study-results/bags").iterdir())) == 4

    exec(next(text for language, text in blocks("study.md") if language == "python"), {})
    assert "AdaGrad" in capsys.readouterr().out


def test_a_broken_learner_fails_its_case_and_does_not_pass_for_a_poor_one(desk, tabletop):
    Path("adagrad.py").write_text(Path("adagrad.py").read_text().replace("np.sqrt", "np.sqr"))
    case = StudyCase("p1", "a", "adagrad.py:AdaGrad", tabletop, tabletop.weights({"table": 12}))
    results = run_study([case], desk / "out")
    assert not results.trial_rows and not list(desk.glob("out/*/*"))
    assert re.search(r"adagrad.py, line \d+: AttributeError", results.failures[0])


def test_a_folder_that_holds_something_else_is_left_alone(small, rrc):
    assert "holds something else" in str(rrc("study", "study.yaml", "--out", ".").error)


def test_a_table_needs_no_pandas(desk):
    """A system's own may be built for another NumPy."""
    Path("pandas.py").write_text("raise ValueError('numpy.dtype size changed')")
    code = (
        "from pathlib import Path; from rrc_ros.records.results import write_table;"
        "write_table(Path('t.parquet'), [{'participant': 'NA', 'weight': 1.5}])"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
