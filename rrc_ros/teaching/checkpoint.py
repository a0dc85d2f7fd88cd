"""What a long profile came to when it was last opened, so that only newer feedback is scored.

A checkpoint is plain arrays, under a digest of everything that led to them. So it gives the very
result that scoring would, and to lose one costs only time.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from io import BytesIO
from itertools import accumulate
from pathlib import Path

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.changes import MEMORY, ChangingBelief
from rrc_ros.choice.feedback import Feedback
from rrc_ros.reward.push import PushModel
from rrc_ros.teaching.feedback_log import FeedbackLog
from rrc_ros.teaching.learner import UNDOABLE, Learner
from rrc_ros.teaching.lesson import Estimate, Update

LONG = 4 * MEMORY
"""A shorter profile is simply scored."""


class Checkpoints:
    """Of one `learner`, as it takes the pieces that have these `digests`.

    Attributes:
        keys: One for each count of pieces, from none. It is empty if there can be no checkpoint,
            as with the user's own code, which may do anything.
    """

    def __init__(self, learner: FeedbackLog, digests: Sequence[str]) -> None:
        self.keys: list[str] = []
        if not (isinstance(learner, Learner) and learner.rule == "bayes" and len(digests) >= LONG):
            return
        self._learner, task = learner, learner.task
        fresh = len(learner.updates) == bool(task.scene.past)
        if fresh and not task.scene.classes and learner.push_model == PushModel():
            arm = task.arm.urdf + task.arm.profile.model_dump_json()
            start = _digest(_source(), arm, task.scene.to_json(), str(learner.seed))
            self.keys = list(accumulate(digests, _digest, initial=start))

    def made(self, count: int, refusals: Sequence[str]) -> bytes | None:
        """After `count` pieces, if one is due. The newest pieces stay out, to be undone quickly."""
        if not UNDOABLE < len(self.keys) - count <= UNDOABLE + 2 * MEMORY:
            return None
        belief, updates = self._learner.belief, self._learner.updates
        if not (isinstance(belief, ChangingBelief) and belief.summary):
            return None
        lessons = [
            (u.feedback.id, u.feedback.kind, u.feedback.meaning, u.confidence, u.sentence)
            for u in updates
        ]
        np.savez_compressed(
            file := BytesIO(),
            told=json.dumps([lessons, refusals]),
            estimates=[(e.mean, e.sd, e.low, e.high) for e in (u.estimate for u in updates)],
            **belief.summary,
        )
        return file.getvalue()

    def resume(self, checkpoint: bytes, feedback: Iterable[Feedback[Trajectory]]) -> list[str]:
        """Bring the learner to it, given its `feedback`. Returns the refusals until then."""
        stored = dict(np.load(BytesIO(checkpoint)))
        (lessons, refusals), estimates = json.loads(stored.pop("told")[()]), stored.pop("estimates")
        by_id = {each.id: each for each in (*feedback, *self._learner.feedback)}
        updates = [
            Update(replace(by_id[name], kind=kind, meaning=meaning), Estimate((), *weights), *said)
            for (name, kind, meaning, *said), weights in zip(lessons, estimates, strict=True)
        ]
        self._learner.resume(updates, stored)
        return list(refusals)


def _digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()


@cache
def _source() -> str:
    """Any change to rrc may change a result."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
