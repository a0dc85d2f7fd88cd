"""`rrc infer`: what recordings teach, with no ROS."""

from __future__ import annotations

import math
import os
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

from rrc_ros.cli._process import loading, postpone_numpy_tools
from rrc_ros.cli._progress import progress_bar
from rrc_ros.cli.options import JsonOption, print_json, printable, terminal
from rrc_ros.errors import InputError, RrcError
from rrc_ros.settings import parse_weights

if TYPE_CHECKING:
    from rrc_ros.records.inference import Lesson, Pooling, Study


class _Source(str, Enum):
    events = "events"
    torques = "torques"


def _option(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, show_default=False, **more)


def infer(
    files: Annotated[list[Path] | None, typer.Argument(help="CSV logs or bags.")] = None,
    robot: Annotated[
        str | None, _option("A shipped robot or a YAML profile. By default the bag's, or panda.")
    ] = None,
    scene: Annotated[
        str | None, _option("A shipped scene or a YAML file. By default the bag's, or tabletop.")
    ] = None,
    plan: Annotated[
        Path | None, _option("The plans that the arm followed. By default NAME.plan.csv, if any.")
    ] = None,
    start: Annotated[
        float | None, _option("Seconds from the first joint state to the task's start.")
    ] = None,
    topic: Annotated[str | None, _option("Of the joint states in a bag.")] = None,
    source: Annotated[
        _Source | None, _option("Take the recorded events, or detect them again.", "--from")
    ] = None,
    rule: Annotated[str | None, _option("The learner. By default the bag's, or bayes.")] = None,
    seed: Annotated[
        int | None, _option("The learner's. By default the bag's, or 0.", min=0)
    ] = None,
    demonstration: Annotated[
        list[Path] | None, _option("A CSV file of the task as it should be done. Repeatable.")
    ] = None,
    separately: Annotated[
        bool, _option("One lesson for each file, not for each person.", "--separately")
    ] = False,
    together: Annotated[
        bool, _option("One lesson for all files: they are one person's.", "--together")
    ] = False,
    table: Annotated[Path | None, _option("Write each trial to a .csv or .parquet file.")] = None,
    report: Annotated[Path | None, _option("Write a self-contained .html page.")] = None,
    figures: Annotated[
        Path | None, _option("A folder for the report's figures, as PDF and SVG.")
    ] = None,
    wants: Annotated[
        str | None, _option("The weights that people were asked to teach, for regret.")
    ] = None,
    jobs: Annotated[int | None, _option("Processes. By default one a core.", min=1)] = None,
    as_json: JsonOption = False,
) -> None:
    """Learn from recordings, and plan with what they teach."""
    with loading():
        postpone_numpy_tools()
        from rrc_ros.arm.model import load_arm
        from rrc_ros.records import inference
        from rrc_ros.records.parallel import usable_cores
        from rrc_ros.records.run import Setup
        from rrc_ros.reward.scene import load_scene

    recordings = _recordings(files or [], plan, table, report)
    _check(bool(recordings or demonstration), plan, start, rule, table, report)
    if separately and together:
        raise InputError("Give --separately or --together, not both.")
    if figures and not report:
        raise InputError("--figures are those of the report; give --report too.")
    asked = parse_weights(wants) if wants else None
    setup = Setup(
        arm=load_arm(robot) if robot else None,
        scene=load_scene(scene) if scene else None,
        source=source.value if source else None,
        plan=plan,
        start=start,
        topic=topic,
        rule=rule,
        seed=seed,
        trace=report is not None,
    )
    pooling: Pooling = "none" if separately else "all" if together else "known"
    jobs = jobs or usable_cores()
    with progress_bar("Reading and learning") as advance:
        study = inference.infer(recordings, setup, demonstration or [], pooling, jobs, advance)
    if study.lessons:
        for lesson in study.lessons:
            _tell(lesson, terminal(as_json))
        if as_json:
            print_json(_study_as_json(study, separately) | {"failures": study.failures})
        _save(study, asked, table, report, figures)
    if unplanned := [lesson.notes[-1] for lesson in study.lessons if not lesson.plans]:
        study.failures += dict.fromkeys(unplanned)
    if study.failures:
        raise RrcError(printable("\n".join(study.failures)))


def _recordings(files: list[Path], *others: Path | None) -> list[Path]:
    """Each file once, less the plans and results that a pattern such as `*.csv` takes in."""
    from rrc_ros.records.schedule import plan_beside

    unique = {path.resolve(): path for path in files}
    skipped = {path.resolve() for path in (*others, *map(plan_beside, files)) if path}
    return [path for key, path in unique.items() if key not in skipped]


def _check(
    any_file: bool,
    plan: Path | None,
    start: float | None,
    rule: str | None,
    table: Path | None,
    report: Path | None,
) -> None:
    """Refuse what would fail for every file, or only after all the work."""
    from rrc_ros.teaching.learner import check_rule

    if table:
        from rrc_ros.records.results import check_table_path

        check_table_path(table)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report {report} must end in .html.")
    for path in filter(None, (table, report)):
        if not os.access(path.parent, os.W_OK) or path.is_dir():
            raise InputError(f"Cannot write {path}; name a file in a folder that exists.")
    if not any_file:
        raise InputError("Give a CSV log, a bag or a --demonstration.")
    if plan and not plan.is_file():
        raise InputError(f"The plan {plan} does not exist.")
    if start is not None and not math.isfinite(start):
        raise InputError("--start must be a number of seconds.")
    if rule:
        check_rule(rule)


def _save(
    study: Study,
    wants: dict[str, float] | None,
    table: Path | None,
    report: Path | None,
    figures: Path | None,
) -> None:
    if not (table or report):
        return
    from rrc_ros.records.results import trial_rows, write_table

    rows = list(trial_rows(study.lessons, wants))
    if table:
        write_table(table, rows)
    if report:
        from rrc_ros.records.comparison import ConditionComparison
        from rrc_ros.records.report import write_report

        comparison = ConditionComparison(rows)
        write_report(report, study, comparison if comparison.conditions[1:] else None, figures)


def _study_as_json(study: Study, separately: bool) -> dict[str, Any]:
    """A single lesson; or several as `lessons`, beside any one that stands for them all."""
    if len(study.lessons) == 1 and not separately:
        return _as_json(study.lessons[0])
    overall = None if separately else _overall(study)
    return (_as_json(overall) if overall else {}) | {"lessons": list(map(_as_json, study.lessons))}


def _overall(study: Study) -> Lesson | None:
    """That with which the only recording ends; or that of logs which name nobody, together."""
    from rrc_ros.records.inference import learn

    runs = study.runs
    if len(runs) == 1:
        return max(study.lessons, key=lambda lesson: lesson.runs[-1].whole.end)
    named = any(run.revision or run.parts[0].whole.participant for run in runs if run.parts)
    return None if named or len({run.arm.joint_names for run in runs}) > 1 else learn(runs)


def _as_json(lesson: Lesson) -> dict[str, Any]:
    from rrc_ros.planning.export import plan_as_json

    return lesson.json | {
        "plan": plan_as_json(lesson.runs[-1].arm, lesson.plans[-1]) if lesson.plans else None,
        "files": [{"path": str(run.path), "source": run.source} for run in lesson.runs],
        "withdrawn": [{"kind": each.kind, "id": each.id} for each in lesson.withdrawn],
        "notes": [note for run in lesson.runs for note in run.notes] + lesson.notes,
    }


def _tell(lesson: Lesson, console: Console) -> None:
    lines = [run.summary + "".join(f"\n  {note}" for note in run.notes) for run in lesson.runs]
    told = zip(lesson.moments, lesson.updates, strict=True)
    lines += [f"{moment:6.1f} s  {update.sentence}" for moment, update in told]
    lines += [
        f"{lesson.moment(each):6.1f} s  That {each.kind} was withdrawn, and does not count."
        for each in lesson.withdrawn
    ]
    console.print(printable("\n".join([*lines, *lesson.notes])), soft_wrap=True)
    weights = Table(
        "feature", "before", "after", *["90% interval"] * bool(lesson.estimate.sd.any()), box=None
    )
    for row in lesson.weights:
        weights.add_row(*map(printable, row))
    console.print(weights, "")
