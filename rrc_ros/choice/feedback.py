"""One piece of feedback, as it was given."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from uuid import uuid4

Path = TypeVar("Path")
"""A trajectory of whatever world the feedback was given in."""


@dataclass(frozen=True, eq=False)
class Feedback(Generic[Path]):
    """Raw feedback of any kind, so that it can be stored, undone and scored again.

    Each feedback type says which fields it reads.

    Attributes:
        kind: The name of its feedback type.
        plan: The trajectory that the robot was following.
        paths: Trajectories that the person gave or was shown.
        at: The moment along `plan` that it is about, on the task's clock [s, or grid steps].
        vector: The displacement of a correction [rad, or cells].
        torque: The mean torque of a push, where it was felt [N m].
        text: A sentence or a verdict.
        values: Named numbers, such as the weights of a proxy reward.
        available: The kinds that the person was free to choose from. Empty if they were asked.
        id: Feedback with the same id counts once.
        source: Who or what reported it.
        time: When it was given, on the recording's axis [s].
        scene: The scene at that moment, as JSON. Empty means the present one.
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
