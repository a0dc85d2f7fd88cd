"""Questions, weighed in a process of their own so that they never delay a replan."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.queries import Question
from rrc_ros.errors import InputError, RrcError
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner


class Snapshot(NamedTuple):
    """All that a learner's belief depends on, besides the arm. `scene` is JSON."""

    scene: str
    rule: str
    seed: int
    feedback: list[Feedback[Trajectory]]

    @classmethod
    def of(cls, learner: Learner) -> Snapshot:
        """As `learner` is now."""
        return cls(learner.task.scene.to_json(), learner.rule, learner.seed, learner.feedback)


class Questioner:
    """Keeps a twin of the learner at a low priority, from the first question on."""

    def __init__(self, arm: Arm) -> None:
        self._arm = arm
        self._pipe: Connection | None = None
        self._process: BaseProcess | None = None
        self._sent: Snapshot | None = None

    def ask(self, snapshot: Snapshot, kinds: Sequence[str]) -> Question[Trajectory]:
        """The best question of any of `kinds`. It blocks; call it from one thread at a time."""
        pipe, sent = self._pipe or self._spawn(), self._sent
        known = len(sent.feedback) if sent else 0
        extends = bool(
            sent and sent[:3] == snapshot[:3] and sent.feedback == snapshot.feedback[:known]
        )
        news = snapshot._replace(feedback=snapshot.feedback[known:]) if extends else snapshot
        try:
            pipe.send((news, extends, tuple(kinds)))
            answer: Question[Trajectory] | str = pipe.recv()
        except (EOFError, OSError) as error:
            self._pipe = self._sent = None
            raise RrcError("The process that weighs questions has ended; ask again.") from error
        if isinstance(answer, str):
            self._sent = None
            raise InputError(answer)
        self._sent = snapshot
        return answer

    def close(self) -> None:
        """End the twin, and with it any question that waits."""
        if self._process is not None:
            self._process.kill()

    def _spawn(self) -> Connection:
        context = multiprocessing.get_context("spawn")  # A fork would inherit DDS's locks.
        self._pipe, theirs = context.Pipe()
        arguments = theirs, self._arm.profile, self._arm.urdf
        self._process = process = context.Process(target=_answer, args=arguments, daemon=True)
        process.start()
        theirs.close()
        assert process.pid is not None
        os.setpriority(os.PRIO_PROCESS, process.pid, 10)
        return self._pipe


def _answer(pipe: Connection, profile: RobotProfile, urdf: str) -> None:
    """The twin's whole life. It ends with the pipe, however the learner ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    arm = Arm(profile, urdf)
    with suppress(EOFError, OSError):
        while True:
            news, extends, kinds = pipe.recv()
            try:
                if not extends:
                    twin = Learner(Task(arm, Scene.from_json(news.scene)), news.rule, news.seed)
                for feedback in news.feedback:
                    twin.take(feedback)
                pipe.send(twin.question(kinds))
            except RrcError as error:
                pipe.send(str(error))
