"""What comes out of the pipeline, as messages: for the live graph, or for a simulation's bag."""

from __future__ import annotations

import time
from collections.abc import Callable
from itertools import count

from rrc_ros.interface import messages, topics
from rrc_ros.interface.messages import Fields
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import Update
from rrc_ros.teaching.pipeline import Listener, Pipeline, Status

_SAMPLES = 8


class BeliefPublisher(Listener):
    """Sends the scene, the belief and the fate of each feedback.

    Args:
        now: The present [s].
        labels: The names of the session and of its profile.
    """

    def __init__(
        self,
        learner: Learner,
        send: Callable[[topics.Topic, Fields], None],
        now: Callable[[], float],
        labels: Callable[[], tuple[str, str]] = lambda: ("", ""),
    ) -> None:
        self._learner, self._send, self._now, self._labels = learner, send, now, labels
        self._joints, self._revisions = learner.task.arm.joint_names, count(time.time_ns())

    def on_scene(self, pipeline: Pipeline) -> None:
        scene = {"json": self._learner.task.scene.to_json(), "session": self._labels()[0]}
        self._send(topics.SCENE, scene | self._stamped())

    def on_belief(self, pipeline: Pipeline) -> None:
        learner, cause, priors = self._learner, pipeline.cause, self._learner.task.priors
        belief = {
            "estimate": messages.estimate_fields(pipeline.estimate),
            "prior": {
                "names": learner.task.names,
                "mean": [prior.mean for prior in priors],
                "sd": [prior.sd for prior in priors],
            },
            "provisional": pipeline.provisional,
            "feedback_id": cause.id if cause else "",
            "count": len(learner.updates),
            "samples": learner.samples(_SAMPLES).ravel().tolist(),
            "path": messages.trajectory_fields(learner.detour(cause), self._joints),
            "rule": learner.rule,
            "seed": learner.seed,
            "profile": self._labels()[1],
            "frozen": pipeline.frozen,
        }
        self._send(topics.BELIEF, belief | self._stamped())

    def on_update(self, status: Status, update: Update) -> None:
        self._send(
            topics.UPDATES, messages.update_fields(update, status, self._joints, self._now())
        )

    def _stamped(self) -> Fields:
        return {"header": messages.header_fields(self._now()), "revision": next(self._revisions)}
