"""What a long profile came to when it was last opened, so that only newer feedback is scored.

A checkpoint is plain arrays, under a digest of everything that led to them. So it gives the very
result that scoring would, and to lose one costs only time.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from rrc_ros.choice.changes import MEMORY, ChangingBelief
from rrc_ros.reward.push import PushModel
from rrc_ros.teaching.feedback_log import FeedbackLog
from rrc_ros.teaching.learner import UNDOABLE, Learner
from rrc_ros.teaching.lesson import Estimate, Update
from rrc_ros.teaching.profiles import Entry, Profile, digest, teach, teach_each

LONG = 4 * MEMORY
"""A shorter profile is simply scored."""


def teach_from_checkpoint(
    profile: Profile, learner: FeedbackLog, entries: Sequence[Entry]
) -> list[str]:
    """`teach` the `entries` of `profile`, from its latest checkpoint on, and leave it new ones."""
    if not (isinstance(learner, Learner) and (keys := _keys(learner, entries))):
        return teach(learner, entries)
    done, refusals = 0, []
    if found := profile.checkpoint(keys):
        with suppress(ValueError, EOFError, BadZipFile, zlib.error):  # Then everything is scored.
            done, refusals = found[0], _resume(learner, found[1], entries[: found[0]])
    for count, refusal in enumerate(teach_each(learner, entries[done:]), done + 1):
        refusals += [refusal] * bool(refusal)
        # The newest pieces stay out, to be undone quickly.
        due = UNDOABLE < len(keys) - count <= UNDOABLE + 2 * MEMORY
        if due and (checkpoint := _made(learner, refusals)):
            profile.keep_checkpoint(keys[count], checkpoint)
    return refusals


def _keys(learner: Learner, entries: Sequence[Entry]) -> list[str]:
    """One for each count of pieces, from none. The user's own code, which may vary, gets none."""
    task = learner.task
    fresh = len(learner.updates) == bool(task.scene.past)
    ours = learner.rule == "bayes" and not task.scene.classes and learner.push_model == PushModel()
    if not (fresh and ours and len(entries) >= LONG):
        return []
    arm = task.arm.urdf + task.arm.profile.model_dump_json()
    start = digest(_source(), arm, task.scene.to_json(), str(learner.seed))
    return list(accumulate((each.digest for each in entries), digest, initial=start))


def _made(learner: Learner, refusals: Sequence[str]) -> bytes | None:
    """None, unless its belief has just been summarised."""
    belief, updates = learner.belief, learner.updates
    if not (isinstance(belief, ChangingBelief) and belief.summary):
        return None
    lessons = [
        (u.feedback.id, u.feedback.kind, u.feedback.meaning, u.confidence, u.sentence)
        for u in updates
    ]
    np.savez_compressed(
        file := BytesIO(),
        told=json.dumps([learner.task.names, lessons, refusals]),
        estimates=[(e.mean, e.sd, e.low, e.high) for e in (u.estimate for u in updates)],
        **belief.summary,
    )
    return file.getvalue()


def _resume(learner: Learner, checkpoint: bytes, entries: Sequence[Entry]) -> list[str]:
    """Bring `learner` to the checkpoint after these `entries`. Returns the refusals until then."""
    stored = dict(np.load(BytesIO(checkpoint)))
    names, lessons, refusals = json.loads(stored.pop("told")[()])
    estimates = (Estimate(tuple(names), *weights) for weights in stored.pop("estimates"))
    by_id = {each.id: each for each in (*(e.feedback for e in entries), *learner.feedback)}
    updates = [
        Update(replace(by_id[name], kind=kind, meaning=meaning), estimate, *said)
        for (name, kind, meaning, *said), estimate in zip(lessons, estimates, strict=True)
    ]
    learner.resume(updates, stored)
    return list(refusals)


@cache
def _source() -> str:
    """Any change to rrc may change a result."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
