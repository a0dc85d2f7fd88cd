"""What the learner publishes: the belief, the scene, and the fate of each piece of feedback."""

from __future__ import annotations

import time
from itertools import count

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.interface import messages, topics
from rrc_ros.interface.messages import Fields
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.teaching.lesson import Estimate, Update
from rrc_ros.teaching.session import Session

_SAMPLES = 8


class BeliefPublisher:
    """Publishes the state of a `Session`."""

    def __init__(self, node: RrcNode, session: Session) -> None:
        self._node, self._session = node, session
        self._revisions = count(time.time_ns())
        self._send_belief = node.sender(topics.BELIEF)
        self._send_update = node.sender(topics.UPDATES)
        self._send_scene = node.sender(topics.SCENE)

    def scene(self) -> None:
        """The scene in force."""
        state = self._session.state
        fields = {"json": state.scene, "session": state.id, "revision": next(self._revisions)}
        self._send_scene(fields | {"header": messages.header_fields(self._node.now())})

    def belief(
        self, cause: Feedback[Trajectory] | None = None, preview: Estimate | None = None
    ) -> None:
        """The belief after `cause`; with a `preview`, as if that unfinished push were final."""
        learner, state = self._session.learner, self._session.state
        priors = learner.task.priors
        detour = learner.detour(cause) if cause else None
        self._send_belief(
            {
                "header": messages.header_fields(self._node.now()),
                "revision": next(self._revisions),
                "estimate": messages.flat_fields(preview or learner.estimate),
                "prior": {
                    "names": learner.task.names,
                    "mean": [prior.mean for prior in priors],
                    "sd": [prior.sd for prior in priors],
                },
                "provisional": preview is not None,
                "feedback_id": cause.id if cause else "",
                "count": len(learner.updates),
                "samples": learner.samples(_SAMPLES).ravel().tolist(),
                "path": messages.trajectory_fields(detour, self._node.joints),
                **state.model_dump(include={"rule", "seed", "profile", "frozen"}),
            }
        )

    def update(self, status: str, update: Update) -> Fields:
        """What became of one piece of feedback. Returns the message's fields."""
        fields = messages.update_fields(update, status, self._node.joints, self._node.now())
        self._send_update(fields)
        return fields

    def provisional(self, feedback: Feedback[Trajectory], estimate: Estimate) -> None:
        """A push that goes on, and the weights if it ended now."""
        self.belief(feedback, estimate)
        self.update("provisional", Update(feedback, estimate, 0.0, ""))

    def unlearned(self, status: str, feedback: Feedback[Trajectory], sentence: str) -> Fields:
        """Feedback that has left the belief as it was."""
        return self.update(status, Update(feedback, self._session.learner.estimate, 0.0, sentence))

    def all_anew(self, sentence: str) -> str:
        """The belief, after it has been built again from the prior. Returns `sentence`."""
        self.belief()
        self.unlearned("reset", Feedback("", id=""), sentence)
        for update in self._session.learner.updates:
            self.update("restored", update)
        for reason in self._session.left_out:
            self._node.get_logger().warning(reason)
        return " ".join([sentence, *self._session.left_out])
