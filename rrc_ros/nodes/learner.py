"""The reward learner: feedback of every kind in, the belief out."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote
from uuid import uuid4

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import RrcError
from rrc_ros.interface import messages, topics
from rrc_ros.interface.messages import Fields
from rrc_ros.nodes.support.base import Answer, Health, RrcNode, run
from rrc_ros.nodes.support.belief_publisher import BeliefPublisher
from rrc_ros.nodes.support.interfaces import QOS, fill, interface
from rrc_ros.nodes.witness import Witness
from rrc_ros.teaching.interpreter import Interpretation
from rrc_ros.teaching.questioner import Questioner, Snapshot
from rrc_ros.teaching.session import Session

T = TypeVar("T")

_PREVIEW_PERIOD = 0.15  # Between provisional updates, each of which costs a replan [s].
_DISCOVERY = 5.0  # How long an executor that is already running may take to be heard [s].
_FROZEN = "Learning is frozen, so it teaches nothing."


class LearnerNode(RrcNode):
    """Owns the belief and the scene. Slow work waits in threads, so that pushes never do."""

    def __init__(self) -> None:
        super().__init__("reward_learner")
        self._session = self._open_session()
        self.task = self._session.learner.task
        self._announce = BeliefPublisher(self, self._session)
        self._previewed: float | None = None
        self._health = Health()
        self._questioner = Questioner(self.arm)
        self._asking, self._preparing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._waker = self.create_guard_condition(lambda: None)
        sys.setswitchinterval(2e-4)  # By default a busy thread keeps the main one waiting 5 ms.

        self._witness = Witness(self, self._on_reading)
        self.create_subscription(
            interface(topics.FEEDBACK.type),
            topics.FEEDBACK.name,
            self._give,
            QOS[topics.FEEDBACK.qos],
            callback_group=ReentrantCallbackGroup(),
        )
        self.serve(topics.GIVE_FEEDBACK, lambda request: self._give(request.feedback))
        self.serve(topics.GET_QUESTION, self._question)
        self.serve(topics.UNDO, self._undo)
        self.serve(topics.RESET, self._reset)
        self.serve(topics.FREEZE, self._freeze)
        self.serve(topics.SET_RULE, partial(self._change, "rule"))
        self.serve(topics.SET_PROFILE, partial(self._change, "profile"))
        self.serve(topics.SET_SCENE, self._set_scene)
        self.create_service(interface(topics.GET_LESSON.type), topics.GET_LESSON.name, self._lesson)
        # Last, since the scene tells the others that we are listening.
        self._announce.scene()
        self._announce.all_anew("The learner has started.")

    def health(self) -> Health:
        count = {"feedback": len(self._session.learner.updates)}
        return self._health._replace(values={**self._health.values, **count})

    def close(self) -> None:
        self._questioner.close()
        for pool in (self._asking, self._preparing):
            pool.shutdown(wait=False, cancel_futures=True)

    def _open_session(self) -> Session:
        """The session that a running executor names, and otherwise a new one."""
        rule = self.parameter("rule", "bayes", "The learning rule.")
        profile = self.parameter("profile", "", "A name to keep and load feedback under.")
        seed = self.parameter("seed", 0, "Of the belief's particles.")
        rejoin = self.parameter("rejoin", True, "Carry on the session of a running executor.")
        graph = quote(f"{self.context.get_domain_id()}{self.get_namespace()}", safe="")
        home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
        folder = home / "rrc" / (graph if rejoin else f"{graph}-alone")
        if rejoin and Session.exists(folder):
            inbox = self.inbox(topics.STATUS._replace(qos="stream"))
            status = inbox.wait(_DISCOVERY)
            if status is None and self.count_publishers(inbox.subscription.topic_name):
                status = inbox.wait(6 * _DISCOVERY)  # It is there, but busy or still starting.
            self.destroy_subscription(inbox.subscription)
            if status and (session := Session.rejoin(folder, status.session, self.task_of)):
                return session
        return Session.begin(folder, self.task, rule, profile, seed)

    def _on_reading(self, reading: Interpretation) -> None:
        feedback, frozen = reading.feedback, self._session.state.frozen
        if feedback is None:
            self._set_aside("ignored", Feedback("", id=reading.id, source="detector"), reading.note)
        elif reading.status == "provisional":
            if not frozen:
                self._preview(feedback)
        else:
            # As a bag will hold it, whose times are whole nanoseconds.
            fields = messages.feedback_fields(feedback, self.joints)
            message = fill(interface(topics.FEEDBACK.type)(), fields)
            if feedback.source == "detector":
                self._learn(messages.read_feedback(message, self.joints))
            else:
                self.executor.create_task(self._give, message)

    def _preview(self, feedback: Feedback[Trajectory]) -> None:
        if self._previewed is None or not 0 <= self.steady() - self._previewed < _PREVIEW_PERIOD:
            with suppress(RrcError):  # The release will be refused too, and says why.
                estimate = self._session.learner.preview(feedback)
                self._previewed = self.steady()
                self._announce.provisional(feedback, estimate)

    async def _give(self, message: Any) -> Fields:
        named = Feedback[Trajectory](
            message.kind, id=message.id or uuid4().hex, source=message.source
        )
        try:
            given = messages.read_feedback(message, self.joints)
        except RrcError as error:
            return self._set_aside("refused", named, str(error))
        now = given.time or self._witness.now or self.now()
        feedback = self._witness.completed(replace(given, id=named.id, time=now))
        # The first sentence or demonstration in a scene plans all its alternatives, which are kept.
        with suppress(Exception):  # Learning from it says what is wrong.
            await self._aside(self._preparing, partial(self._session.learner.preview, feedback))
        return self._learn(feedback)

    def _learn(self, feedback: Feedback[Trajectory]) -> Fields:
        """The fields of the answer to `give_feedback`."""
        if self._session.state.frozen:
            return self._set_aside("ignored", feedback, _FROZEN)
        began = time.perf_counter()
        try:
            update, new = self._session.learn(feedback, self._announce.belief)
        except RrcError as error:
            bare = replace(feedback, plan=None, paths=(), scene="")
            return self._set_aside("refused", bare, str(error))
        if not new:
            fields = messages.update_fields(update, "learned", self.joints, self.now())
            return {"message": f"It was already counted. {update.sentence}", "update": fields}
        self._previewed = None
        took = {"update_ms": f"{1000 * (time.perf_counter() - began):.1f}"}
        self._health = Health("OK" if update.confidence >= 0.5 else "WARN", update.sentence, took)
        self.get_logger().info(update.sentence)
        self.executor.create_task(self._session.learner.prepare)  # Once the answer is out.
        return {"message": update.sentence, "update": self._announce.update("learned", update)}

    def _set_aside(self, status: str, feedback: Feedback[Trajectory], reason: str) -> Fields:
        if self._previewed is not None and feedback.source == "detector":
            self._previewed = None
            self._announce.belief()
        self.get_logger().info(reason)
        update = self._announce.unlearned(status, feedback, reason)
        return {"success": False, "message": reason, "update": update}

    async def _question(self, request: Any) -> Answer:
        ask = partial(self._questioner.ask, Snapshot.of(self._session.learner), request.kinds)
        question = await self._aside(self._asking, ask)
        return {
            "message": question.prompt,
            "question": messages.question_fields(question, self.joints),
        }

    async def _aside(self, pool: ThreadPoolExecutor, work: Callable[[], T]) -> T:
        """Run `work` in `pool` while the node goes on."""
        done, job = Future(executor=self.executor), pool.submit(work)

        def wake(_: object) -> None:
            if self.running:
                done.set_result(None)
                self._waker.trigger()

        job.add_done_callback(wake)
        await done
        return job.result()

    def _undo(self, request: Any) -> Answer:
        feedback = self._session.undo(request.id).feedback
        self._announce.belief()
        sentence = f"The {feedback.kind} {feedback.id} is undone."
        self._announce.unlearned("undone", feedback, sentence)
        return sentence

    def _reset(self, _: object) -> Answer:
        self._session.reset()
        return self._announce.all_anew("All feedback is forgotten.")

    def _freeze(self, request: Any) -> Answer:
        self._session.freeze(request.data)
        self._announce.belief()
        return "Learning is frozen." if request.data else "Learning goes on."

    def _change(self, key: str, request: Any) -> Answer:
        self._session.change(**{key: request.name})
        return self._announce.all_anew(f"The {key} is now {request.name or 'unnamed'}.")

    def _set_scene(self, request: Any) -> Answer:
        task, before = self.task_of(request.json), self._session.learner.updates
        task.scene.check_units("The scene")
        self._session.set_task(task)
        self.task = task
        self._announce.scene()
        if self._session.learner.updates is before:
            return "The scene is changed."
        return self._announce.all_anew("The scene is changed, and all feedback is scored again.")

    def _lesson(self, _: object, response: Any) -> Any:
        learner, brief = self._session.learner, []
        for update in learner.updates:
            bare = replace(update, feedback=replace(update.feedback, plan=None, paths=(), scene=""))
            brief.append(messages.update_fields(bare, "learned", self.joints, self.now()))
        return fill(response, {"json": json.dumps(learner.lesson()), "updates": brief})


def main() -> None:
    run(LearnerNode, background=True)


if __name__ == "__main__":
    main()
