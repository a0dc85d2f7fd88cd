"""From one recording to the feedback that it holds, trial by trial."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.bags.bag import Bag, is_bag
from rrc_ros.bags.logs import read_trajectory
from rrc_ros.bags.recorded import recorded_arm, recorded_scene, shipped_only
from rrc_ros.bags.recording import Message, Recording
from rrc_ros.choice.feedback import Feedback
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.events import Event, Sample
from rrc_ros.errors import InputError
from rrc_ros.execution.progress import Progress
from rrc_ros.interface import topics
from rrc_ros.interface.operations import FOLLOWED
from rrc_ros.records.ledger import Ledger
from rrc_ros.records.schedule import Planned, schedule
from rrc_ros.records.trace import TorqueTrace
from rrc_ros.records.trials import Trial
from rrc_ros.reward.groundings import fitted
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.lesson import Estimate
from rrc_ros.teaching.rule_names import is_own

Source = Literal["events", "torques"]
_LEARNER = (*FOLLOWED, topics.TRIAL)
_EXECUTOR = (topics.ACTIVE_PLAN, topics.STATUS)


@dataclass(frozen=True)
class Setup:
    """How to read recordings. What is None comes from the recording, or is rrc's default.

    Attributes:
        source: By default the events of a bag of rrc, unless an option here is about its torques.
        plan: A CSV file of plans.
        start: How long after the first joint state the task began [s].
        topic: Of the joint states.
        trace: Whether to keep the external torques, for a plot.
    """

    arm: Arm | None = None
    scene: Scene | None = None
    source: Source | None = None
    plan: Path | None = None
    start: float | None = None
    topic: str | None = None
    rule: str | None = None
    seed: int | None = None
    trace: bool = False


@dataclass(frozen=True)
class Run:
    """What one recording holds.

    Attributes:
        scene: The last one.
        whole: All of it as one trial.
        trials: Those that it marks, or else one for each of its `parts`.
        events: The release of each push, stop and fault.
        notes: What people should know about it.
        parts: Each stretch that is one person's under one condition, as a run of its own.
        revision: Rises from one recording of rrc's learner to the next; 0 for any other.
        told: What that learner said of each piece, by its id.
        rule_given: Whether its rule is the user's choice, and not only named by the recording.
    """

    path: Path
    arm: Arm
    scene: Scene
    source: Source | Literal["demonstration"]
    seed: int
    whole: Trial
    trials: list[Trial]
    events: list[Event] = field(default_factory=list)
    trace: TorqueTrace = field(default_factory=TorqueTrace)
    notes: list[str] = field(default_factory=list)
    parts: list[Run] = field(default_factory=list)
    revision: int = 0
    told: dict[str, tuple[Estimate, float, str]] = field(default_factory=dict)
    rule_given: bool = False

    def __repr__(self) -> str:
        return f"Run({self.summary})"

    @property
    def feedback(self) -> list[Feedback[Trajectory]]:
        """What was in force at its end, in order."""
        return self.whole.feedback

    @property
    def lacks_code(self) -> bool:
        """Whether its learner is somebody's own, which rrc runs only if the user names it."""
        return is_own(self.whole.rule) and not self.rule_given

    @property
    def summary(self) -> str:
        """One line for people."""
        whole, effort = self.whole, self.whole.effort
        felt = f"pushes: {effort.pushes}, stops: {effort.stops}, from the recorded {self.source}"
        what = "a demonstration" if self.source == "demonstration" else felt
        return f"{self.path}: {whole.end - whole.start:.1f} s; {what}."


def read_run(path: str | Path, setup: Setup | None = None) -> Run:
    """Read a CSV log or a bag, through the same detector and pipeline as the live nodes."""
    path, setup = Path(path).expanduser(), setup or Setup()
    bag = Bag(path) if is_bag(path) else None
    arm = setup.arm or (bag and recorded_arm(bag)) or load_arm("panda")
    scene = setup.scene or (bag and recorded_scene(bag)) or load_scene("tabletop")
    recording, source = Recording(bag or path, arm, setup.topic), _source(bag, setup)
    task, detector, trace = Task(arm, scene), Detector(arm), TorqueTrace()
    ledger = Ledger(task, source == "torques", setup.rule, setup.scene)
    items: Iterator[Any]
    is_marked = bag and bag.find(topics.TRIAL.name, topics.TRIAL.type)  # For its paths' measures.
    wanted = [*_LEARNER, topics.CONTACT, *([topics.STATUS] if is_marked else [])]
    if source == "torques":
        items = _redetected(recording, detector, task, setup)
    elif setup.trace:
        felt = recording.felt(detector, wanted)
        items = (item for item in felt if not isinstance(item, Event))
    else:
        items = recording.stream(wanted)
    for item in items:
        if isinstance(item, Sample):
            ledger.tick(item)
            if setup.trace:
                trace.add(item.time, detector.residual)
        elif isinstance(item, Event):
            ledger.add_event(item)
        elif isinstance(item, Progress):
            ledger.pipeline.add_progress(item)
        elif isinstance(item, Planned):
            ledger.pipeline.add_plan(item.plan)
        elif isinstance(item, Message):
            ledger.add_message(item)
    whole, parts, marked = ledger.close()
    anew = source == "torques" or setup.rule or setup.scene or setup.seed is not None
    for trial in (whole, *parts, *marked):
        if is_own(trial.rule) and not setup.rule and (anew or trial.learned is None):
            raise InputError(code_wanted(trial.rule))
        if anew:
            trial.learned = trial.began = None
    run = Run(
        path=path,
        arm=arm,
        scene=setup.scene or shipped_only(ledger.scene),
        source=source,
        seed=ledger.seed if setup.seed is None else setup.seed,
        whole=whole,
        trials=marked or parts,
        events=ledger.events,
        trace=trace,
        notes=recording.notes + ledger.notes(whole),
        revision=ledger.revision,
        told=ledger.told,
        rule_given=bool(setup.rule),
    )
    if len(parts) == 1:
        return replace(run, parts=[replace(run, whole=parts[0])])
    return replace(run, parts=[_part(run, p, recording.notes + ledger.notes(p)) for p in parts])


def code_wanted(rule: str) -> str:
    """Why a recording of somebody's own `rule` cannot be learned from anew."""
    return (
        f"Learning anew needs the code of {rule}, and rrc runs no code that a bag names. "
        "Give --rule with your own copy of it, or with another learner."
    )


def _part(run: Run, part: Trial, notes: list[str]) -> Run:
    """What of `run` lies in `part`."""
    start, end = (moment - run.whole.start for moment in (part.start, part.end))
    where = (
        f"This is from {start:.1f} to {end:.1f} s; the rest has another profile or other labels."
    )
    labels = part.participant, part.condition
    trials = [each for each in run.trials if (each.participant, each.condition) == labels]
    return replace(
        run,
        whole=part,
        trials=[
            t for t in trials if part.start <= t.start < part.end or t.end == t.start == part.end
        ],
        events=[event for event in run.events if part.start <= event.start < part.end],
        trace=run.trace.between(part.start, part.end),
        notes=[where, *notes],
    )


def read_demonstration(path: Path, setup: Setup) -> Run:
    """A CSV file of the whole task as a person would do it."""
    arm, scene = setup.arm or load_arm("panda"), setup.scene or load_scene("tabletop")
    shown = read_trajectory(path, arm)
    feedback = Feedback(
        "demonstration",
        paths=(shown,),
        id=str(path),
        source="file",
        time=shown.end_time,
        scene=scene.to_json(),
    )
    fitted(Task(arm, scene), feedback)
    whole = Trial(shown.start_time, shown.end_time, setup.rule or "bayes", feedback=[feedback])
    return Run(path, arm, scene, "demonstration", setup.seed or 0, whole, [whole], rule_given=True)


def _source(bag: Bag | None, setup: Setup) -> Source:
    learned = bag and bag.find(topics.BELIEF.name, topics.BELIEF.type)
    if setup.source == "events" and not learned:
        raise InputError("It holds no events of rrc's learner; leave out `--from events`.")
    if setup.source == "events" and (setup.plan or setup.start is not None):
        raise InputError("Recorded events bring their own plans; use `--from torques`.")
    anew = setup.arm or setup.plan or setup.topic or setup.start is not None
    return setup.source or ("events" if learned and not anew else "torques")


def _redetected(
    recording: Recording, detector: Detector, task: Task, setup: Setup
) -> Iterator[Any]:
    """The samples and their events, among the executor's reports or what stands in for them."""
    bag = recording.bag
    ours = bag and bag.find(topics.STATUS.name, topics.STATUS.type)
    if ours and setup.plan is None and setup.start is None:
        return recording.felt(detector, [*_LEARNER, *_EXECUTOR])
    reports = schedule(recording, task, setup.plan, setup.start)
    both: list[Any] = [reports, recording.felt(detector, _LEARNER)]
    return heapq.merge(*both, key=_stamp)


def _stamp(item: Planned | Progress | Sample | Event | Message) -> float:
    """Events and messages keep their place after the sample before them."""
    if isinstance(item, Planned | Progress):
        return item.stamp
    return item.time if isinstance(item, Sample) else float("-inf")
