"""A learner whose every change is on disk before it is acknowledged."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.reward.task import Task
from rrc_ros.settings import Settings, validate
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import Update
from rrc_ros.teaching.profiles import SUFFIX, Profile

_STATE, _UNNAMED = "session.json", f"unnamed{SUFFIX}"


class SessionState(Settings):
    """All that a restarted learner needs besides the feedback. `scene` is JSON."""

    id: str
    scene: str
    rule: str
    profile: str
    seed: int
    frozen: bool = False


class Session:
    """Feedback goes to the named profile, or else to one in `folder` that lasts for the session.

    A change that raises `InputError` changes nothing.

    Attributes:
        left_out: Why some of the profile's feedback cannot be scored in this scene.
    """

    def __init__(self, folder: Path, task: Task, state: SessionState) -> None:
        self._folder, self.state = folder, state
        self._load(task, state)

    @classmethod
    def begin(cls, folder: Path, task: Task, rule: str, profile: str, seed: int) -> Session:
        """A new session, in place of whichever `folder` held."""
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        for old in (folder / _STATE, *folder.glob(f"{_UNNAMED}*")):
            old.unlink(missing_ok=True)
        scene = task.scene.to_json()
        state = SessionState(id=uuid4().hex, scene=scene, rule=rule, profile=profile, seed=seed)
        return cls(folder, task, state)

    @classmethod
    def rejoin(cls, folder: Path, name: str, task_of: Callable[[str], Task]) -> Session | None:
        """The session of that `name`, if it is the one in `folder`."""
        if not cls.exists(folder):
            return None
        state = validate(SessionState, json.loads((folder / _STATE).read_bytes()), folder / _STATE)
        return cls(folder, task_of(state.scene), state) if state.id == name else None

    @staticmethod
    def exists(folder: Path) -> bool:
        """Whether `folder` holds any session."""
        return (folder / _STATE).is_file()

    def learn(
        self, feedback: Feedback[Trajectory], act: Callable[[Feedback[Trajectory] | None], None]
    ) -> tuple[Update, bool]:
        """The update, and whether the feedback was new.

        `act` is told of new feedback before the disk is waited for, and of None if that fails.
        """
        count = len(self.learner.updates)
        update = self.learner.learn(feedback)
        if new := len(self.learner.updates) > count:
            act(update.feedback)
            try:
                self._profile.add(update.feedback)
            except InputError:
                self.learner.undo(feedback.id)
                act(None)
                raise
        return update, new

    def undo(self, feedback_id: str) -> Update:
        """Withdraw one piece of feedback, by default the newest, and return what it had done."""
        updates = [u for u in self.learner.updates if feedback_id in ("", u.feedback.id)]
        if not updates:
            raise InputError(
                f"No feedback has the id {feedback_id!r}." if feedback_id else "Nothing to undo."
            )
        self.learner.undo(updates[-1].feedback.id)
        try:
            self._profile.undo(updates[-1].feedback.id)
        except InputError:
            self.change()
            raise
        return updates[-1]

    def reset(self) -> None:
        """Withdraw all feedback."""
        self._profile.reset()
        self.learner.reset()

    def freeze(self, frozen: bool) -> None:
        """Note whether feedback is to be ignored."""
        self._save(self.state.model_copy(update={"frozen": frozen}))

    def set_task(self, task: Task) -> None:
        """Go on in another scene."""
        state = self.state.model_copy(update={"scene": task.scene.to_json()})
        if self.left_out or task.names != self.learner.task.names:
            self._load(task, state)
        else:
            self.learner.set_task(task)
            self._save(state)

    def change(self, **changes: str) -> None:
        """Take another `rule` or `profile`, and learn that profile's feedback under that rule."""
        self._load(self.learner.task, self.state.model_copy(update=changes))

    def _load(self, task: Task, state: SessionState) -> None:
        learner = Learner(task, state.rule, state.seed)
        profile = Profile(state.profile or self._folder / _UNNAMED, task.arm.joint_names)
        left_out = profile.teach(learner)
        self._save(state)
        self.learner, self._profile, self.left_out = learner, profile, left_out

    def _save(self, state: SessionState) -> None:
        draft = self._folder / f"{_STATE}.new"
        try:
            draft.write_text(state.model_dump_json(), encoding="utf-8")
            draft.replace(self._folder / _STATE)
        except OSError as error:
            raise InputError(f"Cannot keep the session in {self._folder}: {error}") from error
        self.state = state
