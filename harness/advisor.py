"""A simulated person who gives feedback without touching the arm."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.feedback_type import plan_of
from rrc_ros.choice.queries import Question
from rrc_ros.errors import InputError
from rrc_ros.reward.world import ArmWorld

_Answer = Feedback[Trajectory]
_WAVER = 0.2  # The standard deviation of the log of a weight, from one answer to the next.
_BLUR = 0.05  # Costs closer than about this look alike.
_TREMOR = 0.01  # Of a guiding hand [rad].


class Advisor:
    """Answers by rules of thumb, with wavering weights: not by the learner's Boltzmann rule.

    Args:
        wants: The hidden weights, shape (features,).
    """

    def __init__(self, world: ArmWorld, wants: Array, seed: int = 0) -> None:
        self._world, self._wants, self._rng = world, wants, np.random.default_rng(seed)

    def answer(self, question: Question[Trajectory]) -> _Answer:
        """The reply to the robot's question."""
        return self.give(question.kind, question.plan, question.paths)

    def give(
        self, kind: str, plan: Trajectory | None = None, paths: tuple[Trajectory, ...] = ()
    ) -> _Answer:
        """Feedback of one kind about the whole-task `plan`, or comparing two `paths`."""
        ways: dict[str, Callable[[_Answer, Array], _Answer]] = {
            "comparison": self._compare,
            "demonstration": self._demonstrate,
            "correction": self._correct,
            "improvement": self._improve,
            "off": self._stop,
            "language": self._say,
            "proxy": self._write_reward,
            "reward": self._judge,
            "credit": self._pick_part,
        }
        if kind not in ways:
            raise InputError(f"The simulated person cannot give {kind!r}; only {list(ways)}.")
        mood = self._wants * self._rng.lognormal(0, _WAVER, len(self._wants))
        return ways[kind](Feedback(kind, plan, paths, source="simulated person"), mood)

    def choose(self, kinds: Sequence[str], plan: Trajectory) -> _Answer:
        """Feedback of whichever of `kinds` they like: the further off the plan, the later one."""
        loss = np.subtract(*self._felt([plan, self._world.best(self._wants)], self._wants))
        kind = kinds[int(np.clip(loss, 0, len(kinds) - 1))]
        return replace(self.give(kind, plan), available=tuple(kinds))

    def _felt(self, paths: Sequence[Trajectory], mood: Array) -> Array:
        costs = np.array([self._world.costs(path) for path in paths]) @ np.append(1, mood)
        return np.asarray(costs + self._rng.normal(0, _BLUR, len(paths)))

    def _compare(self, asked: _Answer, mood: Array) -> _Answer:
        order = np.argsort(self._felt(asked.paths, mood))
        return replace(asked, paths=tuple(asked.paths[i] for i in order))

    def _demonstrate(self, asked: _Answer, mood: Array) -> _Answer:
        """At their own uneven pace."""
        ideal = self._world.best(mood)
        positions = ideal.position(np.linspace(0, ideal.end_time, 60))
        tremor = self._rng.normal(0, _TREMOR, positions.shape)
        times = np.cumsum(self._rng.uniform(0.1, 0.4, len(positions)))
        return replace(asked, paths=(Trajectory(times, positions + tremor),))

    def _correct(self, asked: _Answer, mood: Array) -> _Answer:
        plan = plan_of(asked)
        times = np.linspace(0.2, 0.8, 13) * plan.end_time
        gaps = self._world.best(mood).position(times) - plan.position(times)
        widest = int(np.argmax(np.linalg.norm(gaps, axis=1)))
        vector = gaps[widest] * self._rng.uniform(0.4, 1)
        vector += self._rng.normal(0, _TREMOR, len(vector))
        return replace(asked, at=float(times[widest]), vector=tuple(vector))

    def _improve(self, asked: _Answer, mood: Array) -> _Answer:
        plan, ideal = plan_of(asked), self._world.best(mood)
        times = np.linspace(0, plan.end_time, 30)
        halfway = (plan.position(times) + ideal.position(times)) / 2
        return replace(asked, paths=(Trajectory(times, halfway),))

    def _stop(self, asked: _Answer, mood: Array) -> _Answer:
        """As what they dislike grows fastest, if it is about to grow much."""
        task, plan = self._world.task, plan_of(asked)
        times = np.linspace(0, 1, 21) * task.duration
        dislike = task.values(task.arm.poses(plan.position(times))) @ mood
        growth = dislike[4:] - dislike[:-4]
        worst = int(np.argmax(growth))
        return replace(asked, at=float(times[worst]), text="" if growth[worst] > 5 else "continue")

    def _say(self, asked: _Answer, mood: Array) -> _Answer:
        """They name what they care about most."""
        most = int(np.argmax(np.abs(mood)))
        return replace(asked, text=self._world.sentences()[2 * most + int(mood[most] < 0)])

    def _write_reward(self, asked: _Answer, mood: Array) -> _Answer:
        """In round numbers."""
        return replace(asked, values=dict(zip(self._world.names, np.round(mood), strict=True)))

    def _judge(self, asked: _Answer, mood: Array) -> _Answer:
        """Against the middling way to do the task."""
        shown, *others = self._felt([plan_of(asked), *self._world.alternatives()], mood)
        return replace(asked, text="+1" if shown < np.median(others) else "-1")

    def _pick_part(self, asked: _Answer, mood: Array) -> _Answer:
        parts = self._world.segments(plan_of(asked))
        return replace(asked, at=list(parts)[int(np.argmin(self._felt([*parts.values()], mood)))])
