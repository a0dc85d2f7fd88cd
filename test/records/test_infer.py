"""`rrc infer`, on our own bags, on other people's, and on real people's pushes."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from rrc_ros.arm.model import load_arm
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.errors import RrcError
from rrc_ros.interface.messages import trajectory_fields
from rrc_ros.interface.topics import TRAJECTORY
from rrc_ros.planning.planner import Planner
from rrc_ros.records.run import Setup, read_run
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.pipeline import Pipeline

JACO = Path(__file__).parents[2] / "bench" / "jaco"


def shifts(lesson):
    """Each weight's change, in prior standard deviations."""
    prior = lesson["prior"]
    return {
        k: (w["mean"] - prior[k]["mean"]) / prior[k]["sd"] for k, w in lesson["weights"].items()
    }


def most_raised(lesson):
    return max(shifts(lesson), key=shifts(lesson).get)


def write_csv(path, header, *columns):
    names = [f"{name}{j}" for name in header[1:] for j in range(1, 8)]
    np.savetxt(
        path,
        np.column_stack(columns),
        delimiter=",",
        header=",".join([header[0], *names]),
        comments="",
    )
    return path


@pytest.mark.parametrize("source", ["events", "torques"])
def test_a_bag_alone_repeats_the_lesson(lesson, rrc_infer, source):
    found, live = rrc_infer(lesson.path, "--from", source).json, lesson.learner.lesson()
    assert found["files"] == [{"path": str(lesson.path), "source": source}]
    assert [each["kind"] for each in found["feedback"]] == ["correction", "off"]
    assert shifts(found) == pytest.approx(shifts(live), abs=1e-6 if source == "events" else 0.05)
    assert len(found["plan"]["times"]) == len(found["plan"]["positions"])


def test_another_learner_and_other_features_can_be_tried(lesson, tabletop, rrc_infer, tmp_path):
    assert not any(shifts(rrc_infer(lesson.path, "--rule", "none").json).values())
    scene = json.loads(tabletop.scene.to_json())
    scene["objects"]["mug"] = {"shape": "sphere", "position": [0.5, -0.3, 0], "size": [0.05] * 3}
    scene["features"] = {"mug": {"type": "proximity", "object": "mug", "radius": 0.2}}
    (tmp_path / "mug.yaml").write_text(yaml.safe_dump(scene))
    found = rrc_infer(lesson.path, "--scene", tmp_path / "mug.yaml").json
    assert list(found["weights"]) == ["mug"] and len(found["feedback"]) == 2


@pytest.mark.parametrize("plan_from", ["topic", "file", "scene"])
def test_anothers_bag_takes_its_plan_from_wherever_it_is(
    lesson, panda, foreign_bag, joint_states, tmp_path, plan_from
):
    late = 1.7e9  # Stamps of a wall clock, which a plan's file knows nothing of.
    samples = [each._replace(time=each.time + late) for each in lesson.samples[:3500:5]]
    messages, plan, live = list(joint_states(samples)), None, lesson.learner.updates[0].feedback
    if plan_from == "topic":
        fields = trajectory_fields(lesson.plan, panda.joint_names)
        messages.append((late + 0.35, "/arm/command", TRAJECTORY, fields))
    elif plan_from == "file":
        times = np.linspace(0, 10, 100)
        plan = write_csv(tmp_path / "plan.csv", ["time", "q"], times, lesson.plan.position(times))
    [push] = read_run(foreign_bag(messages), Setup(plan=plan)).feedback
    assert push.time - late == pytest.approx(live.time, abs=0.05)
    assert 1.4 < push.at < 2.9  # The push lasts from 2 s to 2.8 s, and the task began at 0.35 s.
    np.testing.assert_allclose(push.plan.position(5), lesson.plan.position(5), atol=1e-3)


def test_a_push_off_every_plan_is_reported_and_teaches_nothing(lesson, tabletop, tmp_path):
    log = write_csv(
        tmp_path / "log.csv", ["time", "q", "dq", "tau"], *zip(*lesson.samples[::5], strict=True)
    )
    swapped = tabletop.scene.model_copy(
        update={"start": tabletop.scene.goal, "goal": tabletop.scene.start}
    )
    run = read_run(log, Setup(scene=swapped))
    assert run.whole.effort.pushes == 1 and not run.feedback
    assert "never sets off along its plan" in run.notes[-2]
    assert re.match(r"At 2\.\d s: The arm was not following a plan", run.notes[-1])
    assert read_run(log, Setup(start=0.35)).feedback


def test_a_demonstration_comes_from_a_file(tabletop, rrc_infer, tmp_path):
    shown, times = Planner(tabletop).plan(tabletop.weights({"table": 12})), np.linspace(0, 10, 50)
    path = write_csv(tmp_path / "shown.csv", ["time", "q"], 0.7 * times, shown.position(times))
    assert most_raised(rrc_infer("--demonstration", path).json) == "table"
    write_csv(path, ["time", "q"], times[:5], shown.position(times[:5]))
    assert "start to its goal" in str(rrc_infer("--demonstration", path).error)


def test_a_demonstration_joins_a_bag_under_the_bags_learner(lesson, rrc_infer, tmp_path):
    path = write_csv(
        tmp_path / "shown.csv", ["time", "q"], lesson.plan.times, lesson.plan.positions
    )
    alone = rrc_infer(lesson.path).json["feedback"]
    *recorded, shown = rrc_infer(lesson.path, "--demonstration", path).json["feedback"]
    assert recorded == alone and shown["kind"] == "demonstration"


def test_a_bags_scene_runs_no_code(lesson, tabletop, rrc_infer, tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    keys = tabletop.scene.model_dump() | {"feedback": [f"{tmp_path}/own.py:Kind"]}
    with BagRecorder(tmp_path / "bag", Task(tabletop.arm, Scene.model_validate(keys))) as recorder:
        recorder.follow(Pipeline(lesson.learner), lesson.learner)
        recorder.sample(lesson.samples[0])
    assert "Give --scene" in str(rrc_infer(tmp_path / "bag").error)
    assert len(rrc_infer(tmp_path / "bag", "--scene", "tabletop").json["feedback"]) == 2
    assert not (tmp_path / "ran").exists()


def test_a_crashed_bag_of_ours_teaches_what_it_kept(lesson, rrc_infer, tmp_path):
    content = next(lesson.path.glob("*.mcap")).read_bytes()
    (tmp_path / "run_0.mcap").write_bytes(content[: len(content) * 3 // 4])
    found = rrc_infer(tmp_path).json
    assert [each["kind"] for each in found["feedback"]] == ["correction"]
    assert "cut short" in found["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--rule", "magic"], "choose from bayes"),
        (["--table", "out.xlsx"], ".csv or .parquet"),
        (["--report", "nowhere/r.html"], "a folder that exists"),
        (["--plan", "nothing.csv"], "does not exist"),
        (["--start", "nan"], "number of seconds"),
    ],
)
def test_bad_options_are_refused_before_any_work(lesson, rrc_infer, arguments, reason):
    result = rrc_infer(lesson.path, *arguments)
    assert isinstance(result.error, RrcError) and reason in str(result.error) and not result.json


@pytest.fixture
def jaco(shared, tmp_path):
    """The folder of real people's pushes, and the options that go with it."""
    folder, profile = shared / "data/jaco_pushes", yaml.safe_load((JACO / "robot.yaml").read_text())
    profile["urdf"] = str(folder / "j2s7s300.urdf")
    (tmp_path / "jaco.yaml").write_text(yaml.safe_dump(profile))
    return folder, ["--robot", tmp_path / "jaco.yaml", "--scene", JACO / "scene.yaml"]


def test_a_real_persons_push_toward_the_table_lowers_the_plan(jaco, rrc_infer):
    folder, options = jaco
    options += [folder / "single/p00_table.csv", "--plan", folder / "single/p00_table.plan.csv"]
    taught, untaught = rrc_infer(*options).json, rrc_infer(*options, "--rule", "none").json
    assert [each["kind"] for each in taught["feedback"]] == ["correction"]
    assert most_raised(taught) == "table"
    arm = load_arm(options[1])
    after, before = (
        arm.poses(np.array(each["plan"]["positions"])).tool_position[:, 2].mean()
        for each in (taught, untaught)
    )
    assert after < before - 0.03


@pytest.mark.parametrize("name", ["p00_table", "p02_cup", "p04_person"])
def test_real_ros1_bags_teach_what_their_csv_forms_do(jaco, rrc_infer, tmp_path, name):
    folder, options = jaco
    bag = shutil.copy(folder / f"ros1_bags/{name}.bag", tmp_path)
    shutil.copy(folder / f"single/{name}.plan.csv", tmp_path)
    found = rrc_infer(bag, folder / f"single/{name}.csv", "--separately", *options).json
    assert [most_raised(each) for each in found["lessons"]] == [name[4:]] * 2
