"""How the time to load, to infer and to run a study grows with ten times the input."""

from __future__ import annotations

import io
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh

from rrc_ros.arm.model import load_arm
from rrc_ros.bags.log_columns import numbered
from rrc_ros.bags.logs import read_log, read_plans
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.bags.recording import read_samples
from rrc_ros.cli.infer import infer
from rrc_ros.cli.options import terminal
from rrc_ros.cli.study import study
from rrc_ros.contact.events import Sample
from rrc_ros.planning.guard import Guard
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task

Work = Callable[[], object]

ARM = load_arm("panda")
_HEADING = "name: big\nstart: {hand: [0.4, -0.3, 0.4]}\ngoal: {hand: [0.4, 0.3, 0.4]}\nobjects:\n"
_STUDY = "conditions: [bayes, all-at-once]\nruns: 1\npushes: 1\npeople: {}\n"


def run() -> dict[str, float]:
    """Time each kind of work at a usual size, and at ten times that."""
    figures = {}
    with TemporaryDirectory() as name:
        folder = Path(name)
        # In this order, since `infer` reads the bags that `study` leaves.
        for kind, (prepare, usual) in _KINDS.items():
            _, short, long = (
                _seconds(prepare(folder / f"{kind}-{turn}", size))
                for turn, size in enumerate((max(usual // 10, 1), usual, 10 * usual))
            )  # The first only warms up.
            terminal(True).print(f"{kind}: {short:.3f} s for {usual}, and {long:.3f} s")
            figures[f"{kind}_growth_10x"] = long / short
    return figures


def _seconds(work: Work) -> float:
    """Of processor time."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        began = time.process_time()
        work()
        return time.process_time() - began


def _guarding(path: Path, objects: str) -> Work:
    path.write_text(_HEADING + objects)
    return lambda: Guard(ARM, Task(ARM, load_scene(path)).layout)


def _scene(path: Path, objects: int) -> Work:
    places = np.random.default_rng(0).uniform(1.5, 4, (objects, 3)).round(2).tolist()
    entry = "  box{}: {{shape: box, position: {}, size: [0.1, 0.1, 0.1]}}\n"
    return _guarding(path, "".join(entry.format(*each) for each in enumerate(places)))


def _mesh(path: Path, triangles: int) -> Work:
    ring = trimesh.creation.torus(2, 0.2, major_sections=triangles // 100, minor_sections=50)
    ring.export(file := path.with_suffix(".stl"))
    return _guarding(path, f"  ring: {{shape: mesh, file: {file.name}}}\n")


def _swaying(times: np.ndarray) -> np.ndarray:
    """[rad], shape (times, joints)."""
    return np.add(ARM.profile.home, 0.2 * np.sin(times)[:, None])


def _table(path: Path, names: list[str], *columns: np.ndarray) -> None:
    np.savetxt(path, np.column_stack(columns), "%.5f", ",", header=",".join(names), comments="")


def _log(path: Path, samples: int) -> Work:
    times, names = np.arange(samples) / 1000, [*numbered("q", ARM.dof), *numbered("tau", ARM.dof)]
    _table(path, ["time", *names], times, _swaying(times), _swaying(times))
    return partial(read_log, path, ARM)


def _plans(path: Path, plans: int) -> Work:
    issued = np.linspace(0, 5, plans).repeat(20)
    times = issued + np.tile(np.linspace(0, 5, 20), plans)
    _table(path, ["issued", "time", *numbered("q", ARM.dof)], issued, times, _swaying(times))
    return partial(read_plans, path, ARM)


def _bag(path: Path, samples: int) -> Work:
    times = 1 + np.arange(samples) / 1000
    with BagRecorder(path, Task(ARM, load_scene("tabletop"))) as recorder:
        for stamp, q in zip(times.tolist(), _swaying(times), strict=True):
            recorder.sample(Sample(stamp, q, q, q))
    return lambda: sum(1 for _ in read_samples(path, ARM))


def _study(path: Path, people: int) -> Work:
    path.write_text(_STUDY.format(people))
    return partial(study, path, jobs=1)


def _infer(path: Path, people: int) -> Work:
    bags = sorted(path.with_name("study-2-results").glob("bags/*"))[: 2 * people]
    outputs = {"table": path.with_suffix(".csv"), "report": path.with_suffix(".html")}
    return partial(infer, bags, wants="laptop=8", jobs=1, **outputs)


_KINDS: dict[str, tuple[Callable[[Path, int], Work], int]] = {
    "scene": (_scene, 100),
    "mesh": (_mesh, 50_000),
    "log": (_log, 30_000),
    "plans": (_plans, 200),
    "bag": (_bag, 30_000),
    "study": (_study, 2),
    "infer": (_infer, 2),
}
