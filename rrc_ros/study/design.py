"""A study's file: its conditions, people, tasks and seeds, and the order in which they come."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt, field_validator

from rrc_ros.errors import InputError
from rrc_ros.plugins import anchored
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.settings import Settings, read_yaml, validate
from rrc_ros.sim.styles import DEFAULT_STYLE
from rrc_ros.teaching.rule_names import is_own, rule_text, split_rule

if TYPE_CHECKING:
    from rrc_ros.reward.task import Task
    from rrc_ros.study.cases import StudyCase

MAX_CASES = 100_000
CARED, STRENGTH = (1, 3), (3.0, 14.0)
"""With no `wants`: how many features a person cares about, and the range of their weights."""


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class People(Settings):
    """The simulated people. They take the `styles` in turn."""

    count: int = Field(default=20, ge=1, le=MAX_CASES)
    styles: tuple[str, ...] = Field(default=(DEFAULT_STYLE,), min_length=1)
    wants: dict[str, float | tuple[float, float]] = Field(default_factory=dict)
    seed: NonNegativeInt = 0

    _one_or_many = field_validator("styles", mode="before")(_listed)

    def drawn(self, index: int, task: Task) -> dict[str, float]:
        """What the person of that `index` wants, of the features of `task`."""
        random = np.random.default_rng([self.seed, index])
        if self.wants:
            ranges = {name: np.broadcast_to(want, 2) for name, want in self.wants.items()}
            return {name: random.uniform(*sorted(ends)) for name, ends in ranges.items()}
        count = min(int(random.integers(*CARED, endpoint=True)), len(task.names))
        wants = {}
        for k in random.choice(len(task.names), count, replace=False):
            sign = {"positive": 1, "negative": -1}.get(task.priors[k].sign, random.choice([-1, 1]))
            wants[task.names[k]] = float(sign * random.uniform(*STRENGTH))
        return wants


class Block(NamedTuple):
    """The runs of one task under one condition. The learner begins each afresh."""

    condition: str
    rule: str
    scene: Scene


class Design(Settings):
    """The keys of a study's file; see docs/study.md.

    Attributes:
        conditions: The rule of each, with its options.
    """

    conditions: dict[str, str] = Field(min_length=1, max_length=50)
    people: People = People()
    tasks: tuple[str, ...] = Field(default=("tabletop",), min_length=1, max_length=1000)
    unseen: tuple[str, ...] = ()
    seeds: tuple[NonNegativeInt, ...] = Field(default=(0,), min_length=1)
    runs: int = Field(default=3, ge=1, le=100)
    pushes: int | None = Field(default=None, ge=1)
    robot: str = "panda"
    new_features: bool = False
    instructions: str = Field(default="Correct the arm as it moves.", max_length=2000)
    feedback: tuple[Literal["reward", "language", "credit", "demonstration"], ...] = ()

    _one_or_many = field_validator("tasks", "unseen", "seeds", "feedback", mode="before")(_listed)

    @field_validator("people", mode="before")
    @classmethod
    def _count(cls, people: Any) -> Any:
        return {"count": people} if isinstance(people, int) else people

    @field_validator("conditions", mode="before")
    @classmethod
    def _rules(cls, conditions: Any) -> Any:
        if isinstance(conditions, list):
            if len(set(map(str, conditions))) < len(conditions):
                raise ValueError("one is listed twice")
            conditions = {str(rule): rule for rule in conditions}
        if not isinstance(conditions, dict):
            return conditions
        rules = {}
        for name, rule in conditions.items():
            if isinstance(rule, dict):
                if not isinstance(rule.get("rule"), str):
                    raise ValueError(f"`{name}` needs a `rule`")
                rule = rule_text(rule["rule"], {k: v for k, v in rule.items() if k != "rule"})
            if not 0 < len(str(name).strip()) <= 60:
                raise ValueError("a name has 1 to 60 characters")
            rules[str(name).strip()] = rule
        return rules

    @property
    def own_rules(self) -> list[str]:
        """Those that are the user's code."""
        return [rule for rule in self.conditions.values() if is_own(rule)]

    def blocks(self, index: int) -> list[Block]:
        """Those of the participant of that `index`, from 0, in their counterbalanced order."""
        return self._blocks(index, self._scenes())

    def cases(self) -> list[StudyCase]:
        """Every simulated person's blocks, with each seed. It refuses what could not run."""
        from rrc_ros.arm.model import load_arm
        from rrc_ros.reward.task import Task
        from rrc_ros.study.cases import StudyCase

        people, arm, scenes = self.people, load_arm(self.robot), self._scenes()
        total = people.count * len(self.seeds) * len(self.conditions) * len(scenes)
        if total > MAX_CASES or len(set(self.seeds)) < len(self.seeds):
            raise InputError(f"A study has at most {MAX_CASES} cases, and each seed once.")
        tasks = {scene.name: Task(arm, scene) for scene in scenes}
        unseen = tuple(Task(arm, load_scene(name)) for name in self.unseen)
        first = tasks[scenes[0].name]
        for task in (*tasks.values(), *unseen):
            if set(task.names) != set(first.names):
                raise InputError(
                    f"Every task needs the same features: {task} differs from {first}."
                )
        cases = []
        for index, seed in product(range(people.count), self.seeds):
            wants = people.drawn(index, first)
            name = f"p{index + 1:02}"
            shared: dict[str, Any] = {
                "style": people.styles[index % len(people.styles)],
                # The same under every condition, so that each learner meets the same luck.
                "person_seed": int(np.random.SeedSequence([seed, index]).generate_state(1)[0]),
                **{"seed": seed, "runs": self.runs, "pushes": self.pushes, "unseen": unseen},
            }
            for order, (condition, rule, scene) in enumerate(self._blocks(index, scenes), start=1):
                task = tasks[scene.name]
                cases.append(
                    StudyCase(
                        name, condition, rule, task, task.weights(wants), order=order, **shared
                    )
                )
        return cases

    def _scenes(self) -> list[Scene]:
        scenes = [load_scene(name) for name in self.tasks]
        # Conditions are compared on the same features, unless the study is about adding them.
        scenes = [s.model_copy(update={"new_features": self.new_features}) for s in scenes]
        if len({scene.name for scene in scenes}) < len(scenes):
            raise InputError("Two of the study's tasks have the same `name`; give each its own.")
        return scenes

    def _blocks(self, index: int, scenes: list[Scene]) -> list[Block]:
        conditions = [*balanced_orders(len(self.conditions))]
        tasks = [*balanced_orders(len(scenes))]
        # The tasks' orders slip by one each round, so that they meet every order of conditions.
        task_order = tasks[(index + index // len(conditions)) % len(tasks)]
        named = list(self.conditions.items())
        pairs = product(conditions[index % len(conditions)], task_order)
        return [Block(*named[c], scenes[t]) for c, t in pairs]


def load_study(path: str | Path) -> Design:
    """The study in a YAML file. The files that it names are taken from its folder."""
    path = Path(path).expanduser()
    design, folder = validate(Design, read_yaml(path), path), path.absolute().parent

    def code(text: str) -> str:
        name, options = split_rule(text)
        return rule_text(anchored(name, folder), options)

    def file(name: str) -> str:
        is_file = name.lower().endswith((".yaml", ".yml"))
        return str(folder / Path(name).expanduser()) if is_file else name

    return design.model_copy(
        update={
            "conditions": {name: code(rule) for name, rule in design.conditions.items()},
            "people": design.people.model_copy(
                update={"styles": tuple(map(code, design.people.styles))}
            ),
            "tasks": tuple(map(file, design.tasks)),
            "unseen": tuple(map(file, design.unseen)),
            "robot": file(design.robot),
        }
    )


def participant_index(name: str) -> int:
    """From 0. It is the number in which the `name` ends, less one, and it picks their order."""
    if not (number := re.search(r"\d{1,6}$", name.strip())) or len(name) > 60:
        raise InputError(
            f"End the participant's name in their number, as in p07, not {name!r}: "
            "it picks their order of conditions."
        )
    return int(number[0]) - 1


def balanced_orders(count: int) -> Iterator[list[int]]:
    """Williams's design: each item is in each place, and follows each other one, equally often."""
    first = [(k + 1) // 2 if k % 2 else -(k // 2) for k in range(count)]
    for shift in range(count):
        yield (order := [(item + shift) % count for item in first])
        if count % 2 and count > 1:
            yield order[::-1]
