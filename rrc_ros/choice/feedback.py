"""One piece of feedback, as it was given."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from uuid import uuid4

Path = TypeVar("Path")
"""A trajectory of whatever world the feedback was given in."""


@dataclass(frozen=True, eq=False, repr=False)
class Feedback(Generic[Path]):
    """Raw feedback of any kind, so that it can be stored, undone and scored again.

    Make it with the method of its kind, such as `Feedback.comparison(better, worse)`. Those take
    any of the other fields by name too. Each feedback type says which fields it reads.

    Attributes:
        kind: The name of its feedback type.
        plan: The trajectory that the robot was following.
        paths: Trajectories that the person gave or was shown.
        at: The moment along `plan` that it is about, on the task's clock [s, or grid steps].
        vector: The displacement of a correction [rad, or cells].
        torque: The mean torque of a push, where it was felt [N m].
        course: A felt push, every tenth of a second. A row is the task time [s], then the
            displacement from the plan [rad], then the torque [N m].
        text: A sentence or a verdict.
        values: Named numbers, such as the weights of a proxy reward.
        available: The kinds that the person was free to choose from. Empty if they were asked.
        id: Feedback with the same id counts once.
        source: Who or what reported it.
        time: When it was given, on the recording's axis [s].
        scene: The scene at that moment, as JSON. Empty means the present one.
        meaning: What its words or traces were taken to mean, as JSON. The learner fills it in, so
            that scoring it again needs no language model and no new fit.
    """

    kind: str
    plan: Path | None = None
    paths: tuple[Path, ...] = ()
    at: float = 0.0
    vector: tuple[float, ...] = ()
    torque: tuple[float, ...] = ()
    text: str = ""
    values: Mapping[str, float] = field(default_factory=dict)
    available: tuple[str, ...] = ()
    id: str = field(default_factory=lambda: uuid4().hex)
    source: str = "api"
    time: float = 0.0
    scene: str = ""
    meaning: str = ""
    course: tuple[tuple[float, ...], ...] = ()

    def __repr__(self) -> str:
        shown = {"at": round(self.at, 2), "text": self.text[:60], "values": dict(self.values)}
        details = "".join(f", {key}={value!r}" for key, value in shown.items() if value)
        return f"Feedback({self.kind!r}{details}, id={self.id!r})"

    @classmethod
    def correction(
        cls, plan: Path, at: float, vector: Sequence[float], **more: Any
    ) -> Feedback[Path]:
        """The person pushed the arm off its `plan` by `vector` [rad], at the task time `at` [s]."""
        return cls("correction", plan, at=at, vector=tuple(map(float, vector)), **more)

    @classmethod
    def off(cls, plan: Path, at: float, stopped: bool = True, **more: Any) -> Feedback[Path]:
        """They `stopped` it at the task time `at` [s], or watched and let it go on."""
        return cls("off", plan, at=at, text="" if stopped else "continue", **more)

    @classmethod
    def comparison(cls, better: Path, worse: Path, **more: Any) -> Feedback[Path]:
        """They prefer one way to another."""
        return cls("comparison", paths=(better, worse), **more)

    @classmethod
    def demonstration(cls, path: Path, **more: Any) -> Feedback[Path]:
        """They showed the whole task."""
        return cls("demonstration", paths=(path,), **more)

    @classmethod
    def improvement(cls, plan: Path, better: Path, **more: Any) -> Feedback[Path]:
        """They showed something `better` than the `plan`."""
        return cls("improvement", plan, paths=(better,), **more)

    @classmethod
    def language(
        cls, text: str, during: Feedback[Path] | None = None, **more: Any
    ) -> Feedback[Path]:
        """They said a sentence; perhaps `during` a push, which is to be learned just before."""
        keys = ("plan", "at", "vector", "time", "scene") if during else ()
        return cls("language", text=text, **({key: getattr(during, key) for key in keys} | more))

    @classmethod
    def trace(cls, paths: Sequence[Path], name: str = "", **more: Any) -> Feedback[Path]:
        """They led the arm along `paths`, from where a new feature is best to where it is worst."""
        return cls("trace", paths=tuple(paths), text=name, **more)

    @classmethod
    def proxy(cls, weights: Mapping[str, float], **more: Any) -> Feedback[Path]:
        """They wrote `weights` that work in this scene."""
        return cls("proxy", values=dict(weights), **more)

    @classmethod
    def reward(cls, plan: Path, good: bool = True, **more: Any) -> Feedback[Path]:
        """They gave the `plan` a thumbs-up, or if it was not `good` a thumbs-down."""
        return cls("reward", plan, text="+1" if good else "-1", **more)

    @classmethod
    def credit(cls, plan: Path, at: float, **more: Any) -> Feedback[Path]:
        """They picked the best part of the `plan`, which begins `at` that task time [s]."""
        return cls("credit", plan, at=at, **more)

    @classmethod
    def initial_state(cls, scene: Any, **more: Any) -> Feedback[Path]:
        """They left the table as a `scene` with a `past` has it."""
        return cls("initial_state", scene=scene.to_json(), **more)
