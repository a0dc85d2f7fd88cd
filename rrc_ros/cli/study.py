"""`rrc study`: every case of a study's file in simulation, or one real participant's session."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from rrc_ros.cli._process import loading
from rrc_ros.cli._progress import progress_bar
from rrc_ros.cli.options import JsonOption, print_json, printable, terminal
from rrc_ros.errors import InputError, RrcError

if TYPE_CHECKING:
    from rrc_ros.records.comparison import ConditionComparison
    from rrc_ros.study.design import Design

_MARK = ".rrc-study"


def study(
    file: Annotated[Path, typer.Argument(help="The study; see docs/study.md.")],
    out: Annotated[
        Path | None, typer.Option(help="A folder for the results; by default FILE-results.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="By default one a core.")] = None,
    bags: Annotated[bool, typer.Option(help="Record a bag of each case.")] = True,
    participant: Annotated[
        str, typer.Option(help="Step this real person through it, in a browser; such as p01.")
    ] = "",
    as_json: JsonOption = False,
) -> None:
    """Compare learners on simulated people. Run it again to resume, or after a change."""
    with loading():
        from rrc_ros.records.comparison import ConditionComparison
        from rrc_ros.records.inference import Study
        from rrc_ros.records.parallel import usable_cores
        from rrc_ros.records.report import write_report
        from rrc_ros.records.results import LESSONS, write_table
        from rrc_ros.study.design import load_study
        from rrc_ros.study.runner import run_study

    design, console = load_study(file), terminal(as_json)
    folder = (out or file.with_name(f"{file.stem}-results")).expanduser()
    if participant:
        _host(file, design, participant, folder)
        return
    cases = design.cases()
    _try_out(design)
    _claim(folder)
    with progress_bar(f"Simulating {len(cases)} cases") as advance:
        results = run_study(cases, folder, jobs or usable_cores(), bags, advance)
    comparison = ConditionComparison(
        results.trial_rows, results.lesson_rows, list(design.conditions)
    )
    halted = {
        tuple(r[key] for key in ("participant", "condition", "note")) for r in results.trial_rows
    }
    notes = [f"{who} under {name} ended early: {why}" for who, name, why in sorted(halted) if why]
    if results.trial_rows:
        write_table(folder / "trials.csv", results.trial_rows)
        write_table(folder / "lessons.csv", results.lesson_rows, LESSONS)
        failed = Study(failures=results.failures)
        write_report(folder / "report.html", failed, comparison, folder / "figures", notes)
        console.print(_summary(comparison), *map(printable, notes), sep="\n")
        done = f"{len(cases) - len(results.failures)} cases, {results.kept} of them from before."
        console.print(printable(f"{done} See {folder / 'report.html'}."), soft_wrap=True)
    if as_json:
        counts = {"cases": len(cases), "kept": results.kept, "failures": results.failures}
        print_json({"folder": str(folder), **counts, "conditions": comparison.as_json()})
    if results.failures:
        reasons = Counter(failure.partition(": ")[2] for failure in results.failures)
        raise RrcError("\n".join(f"{n} cases failed: {why}" for why, n in reasons.most_common(5)))


def _try_out(design: Design) -> None:
    """Refuse a learner or a person that cannot even start, before anything runs."""
    from rrc_ros.sim.own_people import make_person
    from rrc_ros.teaching.learner import Learner

    few = design.people.model_copy(update={"count": 1})
    case = design.model_copy(update={"people": few}).cases()[0]
    for rule in design.conditions.values():
        Learner(case.task, rule)
    for style in design.people.styles:
        make_person(case.task, case.wants, style)


def _claim(folder: Path) -> None:
    """A study replaces its own tables and moves its own bags, and so takes no other folder."""
    if not (folder / _MARK).exists() and (folder.is_file() or any(folder.glob("*"))):
        raise InputError(f"{folder} holds something else; give a new folder as --out.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()


def _summary(comparison: ConditionComparison) -> Table:
    from rrc_ros.records.comparison import MEASURES

    first = comparison.conditions[0]
    table = Table("", "condition", "mean", printable(f"less {first}"), "95% interval", box=None)
    for key in (key for key in comparison.measures if key in ("regret", "regret_unseen", "effort")):
        for name in comparison.conditions:
            words = comparison.difference(key, name).words if name != first else ()
            title = MEASURES[key].title if name == first else ""
            table.add_row(title, printable(name), comparison.level(key, name).words[0], *words)
    return table


def _host(file: Path, design: Design, participant: str, folder: Path) -> None:
    """Serve the console on a simulated arm, and record the session, until Ctrl-C."""
    from urllib.parse import quote

    from rrc_ros.cli._ros import require_ros

    require_ros("study --participant")
    from rrc_ros.cli.demo import perform
    from rrc_ros.nodes.bringup.graph import SimulationGraph
    from rrc_ros.settings import validate

    bag = folder / "participants" / quote(participant, safe="")
    given = {"study": str(file.absolute()), "participant": participant, "record": str(bag)}
    given |= {"robot": design.robot, "scene": design.tasks[0]}
    options = validate(SimulationGraph, given, "The options")
    options.verify()
    _claim(folder)
    perform(options, terminal())
    terminal().print(printable(f"It is recorded in {bag}; `rrc infer` reads it."), soft_wrap=True)
