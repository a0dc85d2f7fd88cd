"""The reward learner: feedback of every kind in, the belief out."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote
from uuid import uuid4

import numpy as np
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.task import Future

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.belief import GIVE_WAY
from rrc_ros.choice.feedback import Feedback
from rrc_ros.interface import messages, topics
from rrc_ros.interface.messages import Fields
from rrc_ros.interface.operations import FOLLOWED
from rrc_ros.interface.publisher import BeliefPublisher
from rrc_ros.nodes.support.base import Answer, Health, RrcNode, run
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import BURSTS, fill, interface
from rrc_ros.reward.meaning import as_written
from rrc_ros.teaching.lesson import Update
from rrc_ros.teaching.pipeline import Listener, Status, Work
from rrc_ros.teaching.session import Session

T = TypeVar("T")

_DISCOVERY = 5.0  # How long an executor that is already running may take to be heard [s].
_WARM_UP = 5.0  # The start-up of the graph is over by then [s].
_REHEARSALS = 3  # Of a new feature, as long as other feedback keeps overtaking it.
# For so long after news of a touch that goes on, or has ended, slow work leaves the processor [s].
_TOUCHED, _RELEASED = 1.0, 0.12
_NAP = 0.01  # [s]


class LearnerNode(RrcNode, Listener):
    """Owns the belief and the scene. Slow work waits in a thread, so that pushes never do."""

    def __init__(self) -> None:
        super().__init__("reward_learner")
        self._session = session = self._open_session()
        self._pipeline, self._learner = pipeline, learner = session.pipeline, session.learner
        senders = {topic: self.sender(topic) for topic in FOLLOWED}
        publisher = BeliefPublisher(
            learner,
            lambda topic, fields: senders[topic](fields),
            self.now,
            lambda: (session.state.id, session.state.profile),
        )
        pipeline.listeners += [publisher, self]
        self._health, self._began = Health(), 0.0
        self._newest_search: Work | None = None
        self._hurried_until, self._awaited = -np.inf, 0  # [s], and jobs that someone waits for.
        self._unprepared = False
        # One, since its jobs share a planner.
        self._worker = ThreadPoolExecutor(1, initializer=GIVE_WAY.set, initargs=(self._give_way,))
        self._warming = self.create_timer(_WARM_UP, self._warm_up)
        pipeline.aside = lambda work: self.executor.create_task(self._give_later, work)
        pipeline.search = self._search
        self._waker = self.create_guard_condition(lambda: None)
        sys.setswitchinterval(2e-4)  # By default a busy thread keeps the main one waiting 5 ms.

        self._send_run, self._beats = self.sender(topics.LAST_RUN), self.inbox(topics.HEARTBEAT)
        streams = {
            topics.ACTIVE_PLAN._replace(qos="history"): self._on_plan,  # Miss none.
            topics.CONTACT: self._on_event,
            topics.STATUS: self._on_status,
        }
        self._streams = [
            (Inbox(self.listen(topic, partial(self._catch_up, take))), take)
            for topic, take in streams.items()
        ]
        feedback = interface(topics.FEEDBACK.type), topics.FEEDBACK.name, self._give, BURSTS
        # A group of its own keeps the messages in order, and holds up nothing else.
        self.create_subscription(*feedback, callback_group=MutuallyExclusiveCallbackGroup())
        said = interface(topics.SAY.type), topics.SAY.name, self._hear, BURSTS
        self.create_subscription(*said, callback_group=MutuallyExclusiveCallbackGroup())
        self.serve(topics.GIVE_FEEDBACK, lambda request: self._give(request.feedback))
        self.serve(topics.GET_QUESTION, self._question)
        self.serve(topics.UNDO, lambda request: pipeline.undo(request.id))
        self.serve(topics.RESET, lambda _: pipeline.reset())
        self.serve(topics.FREEZE, self._freeze)
        self.serve(topics.SET_RULE, self._set_rule)
        self.serve(topics.SET_PROFILE, self._set_profile)
        self.serve(topics.KEEP_IN_PROFILE, lambda request: session.keep_in(request.name))
        own = self.parameter("own_rules", "", "Users' rules that `set_rule` may take, one a line.")
        session.own_rules |= {self.get_parameter("rule").value, *own.splitlines()}
        self.serve(topics.SET_SCENE, self._set_scene)
        self.create_service(interface(topics.GET_LESSON.type), topics.GET_LESSON.name, self._lesson)
        # Last, since the scene tells the others that we are listening.
        publisher.on_scene(pipeline)
        pipeline.announce("The learner has started.")

    def on_update(self, status: Status, update: Update) -> None:
        if status in ("learned", "ignored", "asked", "refused", "reset"):
            self.get_logger().info(update.sentence)
        if status == "learned":
            took = {"update_ms": f"{1000 * (time.perf_counter() - self._began):.1f}"}
            self._health = Health(
                "OK" if update.confidence >= 0.5 else "WARN", update.sentence, took
            )
            self._unprepared = True
            self._worker.submit(self._give_way)

    @property
    def hurried(self) -> bool:
        return time.perf_counter() < self._hurried_until

    def health(self) -> Health:
        count = {"feedback": len(self._learner.updates)}
        return self._health._replace(values={**self._health.values, **count})

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _warm_up(self) -> None:
        """Plan what the first question needs. If that fails, the question will say why."""
        self._warming.cancel()
        self._worker.submit(lambda: self._learner.world.alternatives())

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

    def _catch_up(self, take_first: Callable[[Any], None], first: Any) -> None:
        """Take a message, and all that wait behind it."""
        with self._pipeline.catching_up():
            take_first(first)
            for inbox, take in self._streams:
                for message in inbox:
                    take(message)

    def _on_event(self, message: Any) -> None:
        self._began = time.perf_counter()
        self._hurried_until = self._began + (_RELEASED if message.phase == "release" else _TOUCHED)
        self._pipeline.add_event(messages.read_event(message))

    def _on_plan(self, message: Any) -> None:
        run, before = self._pipeline.run, self._pipeline.run.path
        self._pipeline.add_plan(messages.read_plan(message, self.joints))
        if run.path is not before:
            self._send_run(messages.trajectory_fields(run.path, self.joints))

    def _on_status(self, message: Any) -> None:
        self._began, positions = time.perf_counter(), (np.array(b.position) for b in self._beats)
        self._pipeline.add_progress(messages.read_progress(message), positions)

    async def _hear(self, message: Any) -> None:
        said = {"kind": "language", "text": message.data, "source": "speech"}
        await self._give(fill(interface(topics.FEEDBACK.type)(), said))

    def _search(self) -> None:
        """A search that has not begun when the next is called for would only be done twice."""

        def work() -> Feedback[Trajectory] | None:
            return self._learner.discover() if self._newest_search is work else None

        self._newest_search = work
        self.executor.create_task(self._give_later, work, False)

    async def _give_later(self, work: Work, awaited: bool = True) -> None:
        def taught() -> list[object]:
            return [self._pipeline.profile, *(each.id for each in self._learner.feedback)]

        try:
            before, found = taught(), await self._aside(work, awaited)
            known = before
            for _ in range(_REHEARSALS):  # Or all pushes would be scored again in this thread.
                if found and found.kind == "feature" and known != (known := taught()):
                    found = await self._aside(partial(self._pipeline.rehearsed, found), awaited)
            # An undo, a reset or another person's profile may have come meanwhile.
            if found and taught()[: len(before)] == before:
                self._began = time.perf_counter()
                self._pipeline.give(found)
        except Exception as error:  # No feedback may end the node.
            self.get_logger().warning(self.explain(error))

    async def _give(self, message: Any) -> Fields:
        """The fields of the answer to `give_feedback`."""
        name, pipeline = message.id or uuid4().hex, self._pipeline
        try:
            given = pipeline.completed(
                replace(messages.read_feedback(message, self.joints), id=name)
            )
            given = replace(given, time=given.time or self.now())
            given = await self._aside(partial(pipeline.rehearsed, given))
            self._began = time.perf_counter()
            status, update = pipeline.give(given)
        except Exception as error:  # No message may end the node.
            bare = Feedback[Trajectory](message.kind, id=name, source=message.source)
            status, update = pipeline.set_aside("refused", bare, self.explain(error))
        fields = messages.update_fields(update, status, self.joints, self.now())
        success = status in ("learned", "provisional")
        return {"success": success, "message": update.sentence, "update": fields}

    async def _question(self, request: Any) -> Answer:
        question = await self._aside(partial(self._learner.question, request.kinds))
        return {
            "message": question.prompt,
            "question": messages.question_fields(question, self.joints),
        }

    def _give_way(self) -> None:
        """Unless someone waits for the worker, it waits out a touch, and prepares for the next."""
        while self.hurried and not self._awaited:
            time.sleep(_NAP)
        if self._unprepared and not self._awaited:  # It cannot queue: a search takes seconds.
            self._unprepared = False
            self._learner.prepare()

    async def _aside(self, work: Callable[[], T], awaited: bool = True) -> T:
        """Run `work` in a thread while the node goes on; a person has `awaited` it, or nobody."""
        self._awaited += awaited
        done, job = Future(executor=self.executor), self._worker.submit(work)

        def wake(_: object) -> None:
            if self.running:
                done.set_result(None)
                self._waker.trigger()

        job.add_done_callback(wake)
        await done
        self._awaited -= awaited
        return job.result()

    def _freeze(self, request: Any) -> Answer:
        return self._session.change(
            partial(self._pipeline.freeze, request.data), frozen=request.data
        )

    def _set_rule(self, request: Any) -> Answer:
        return self._session.change(
            partial(self._pipeline.set_rule, request.name), rule=request.name
        )

    def _set_profile(self, request: Any) -> Answer:
        operation = partial(self._pipeline.set_profile, self._session.profile(request.name))
        return self._session.change(operation, profile=request.name)

    def _set_scene(self, request: Any) -> Answer:
        task = self.task_of(request.json)
        task.scene.check_units("The scene")
        return self._session.change(
            partial(self._pipeline.set_task, task), scene=as_written(task.scene).to_json()
        )

    def _lesson(self, _: object, response: Any) -> Any:
        learner, brief = self._learner, []
        for update in learner.updates:
            bare = replace(update, feedback=replace(update.feedback, plan=None, paths=(), scene=""))
            brief.append(messages.update_fields(bare, "learned", self.joints, self.now()))
        return fill(response, {"json": json.dumps(learner.lesson()), "updates": brief})


def main() -> None:
    run(LearnerNode, background=True)


if __name__ == "__main__":
    main()
