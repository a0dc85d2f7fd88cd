"""What a live learner must remember to carry on after a restart."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from uuid import uuid4

from rrc_ros.errors import InputError, RrcError
from rrc_ros.files import replacing
from rrc_ros.reward.task import Task
from rrc_ros.settings import Settings, validate
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.pipeline import Pipeline
from rrc_ros.teaching.profiles import SUFFIX, Profile
from rrc_ros.teaching.rule_names import is_own, split_rule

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

    Attributes:
        own_rules: The users' own rules that it may change to. A message never loads other code.
    """

    def __init__(self, folder: Path, task: Task, state: SessionState) -> None:
        self._folder, self._arm = folder, task.arm
        self.learner = Learner(task, state.rule, state.seed)
        self.pipeline = Pipeline(self.learner, self.profile(state.profile))
        self.pipeline.frozen = state.frozen
        self.own_rules = {state.rule}
        self._save(state)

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

    def profile(self, name: str) -> Profile:
        """A person's, or with no `name` the session's own."""
        return Profile(name or self._folder / _UNNAMED, self._arm)

    def keep_in(self, name: str) -> str:
        """Move what was taught under no name into a person's profile, and go on with that."""
        if self.state.profile or not name:
            raise InputError("Only what was taught under no name can be moved, and it needs one.")
        unnamed, named = self.profile(""), self.profile(name)
        for feedback in unnamed.feedback():
            named.add(feedback)
        sentence = self.change(partial(self.pipeline.set_profile, named), profile=name)
        unnamed.reset()
        return sentence

    def change(self, operation: Callable[[], str], **changes: object) -> str:
        """Carry out an `operation` of the pipeline, which makes these `changes` to the state."""
        before, rule = self.state, str(changes.get("rule", ""))
        if is_own(rule) and split_rule(rule)[0] not in {split_rule(r)[0] for r in self.own_rules}:
            raise InputError(
                f"The learner did not start with {rule}, and a message loads no code; "
                "give it as the `rule`, or as a condition of the `study`."
            )
        self._save(before.model_copy(update=changes))
        try:
            return operation()
        except RrcError:
            self._save(before)
            raise

    def _save(self, state: SessionState) -> None:
        try:
            with replacing(self._folder / _STATE) as draft:
                draft.write_text(state.model_dump_json(), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot keep the session in {self._folder}: {error}") from error
        self.state = state
