"""What an arm's driver said, from a CSV log or from anybody's bag."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import EffortSource, StopSignal
from rrc_ros.bags.bag import Bag, is_bag
from rrc_ros.bags.joint_states import JointStateDecoder
from rrc_ros.bags.logs import read_log
from rrc_ros.bags.recorded import recorded_arm
from rrc_ros.bags.storage import BagTopic
from rrc_ros.bags.wire import UnknownType, deserialize
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.events import Event, Sample
from rrc_ros.contact.intake import Intake
from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_effort, read_field, read_time
from rrc_ros.interface.topics import JOINT_STATE

_DATED = 10**15  # A later arrival [ns] is by a wall clock, not by a simulation's.
_GLANCE = 2000  # Messages of a topic in which the arm's joints must show.


class Message(NamedTuple):
    """A message of a bag, on the topic that was asked for as `name`."""

    name: str
    content: Any


class Signal(NamedTuple):
    """The value of one of the profile's stop signals."""

    signal: StopSignal
    value: object


class Recording:
    """A CSV log or a bag of `arm`. It is read as a stream, as often as it is asked for.

    Args:
        topic: Of the joint states. By default the profile's, or else the only one that fits.

    Attributes:
        bag: None for a CSV log.
        effort: Where it has the efforts.
        notes: What is missing from it, for people.
    """

    def __init__(self, source: Path | Bag, arm: Arm, topic: str | None = None) -> None:
        self.arm, self.path = arm, source if isinstance(source, Path) else source.path
        self.effort = arm.profile.effort
        if isinstance(source, Path) and not is_bag(source):
            self.bag, self._log = None, read_log(source, arm, topic)
            self.notes: list[str] = []
        else:
            self.bag = source if isinstance(source, Bag) else Bag(source)
            self.topic, self.notes = self._joint_topic(self.bag, topic), self.bag.notes
            self.effort = self._effort_in(self.bag)

    def samples(self) -> Iterator[Sample]:
        """The arm's joint states, on the axis of their stamps."""
        return (item for item in self.stream() if isinstance(item, Sample))

    def stream(self, also: Collection[topics.Topic] = ()) -> Iterator[Sample | Signal | Message]:
        """Samples, stop signals and the messages of the topics in `also`, as they came."""
        if self.bag is None:
            yield from self._log
            return
        bag, source = self.bag, self.effort
        intake, decode = Intake(self.arm, source), JointStateDecoder()
        others = {found: t.name for t in also if (found := bag.find(t.name, t.type))}
        effort_topic, signals = self.effort_topic(bag), self.stop_topics(bag)
        names, usable = {self.topic, effort_topic or self.topic, *signals, *others}, False
        for topic, arrival, data in bag.records(names):
            if topic.name == self.topic:
                time, joints, position, velocity, effort = decode(topic, data)
                if not time and arrival > _DATED:  # Some drivers leave the stamp at zero.
                    time = arrival * 1e-9
                if sample := intake.joint_state(time, joints, position, velocity, effort):
                    # Some publishers fill in zeros for efforts that they do not know.
                    usable = usable or 0 < abs(sample.effort).sum() < np.inf
                    yield sample
            elif topic.name in others:
                yield Message(others[topic.name], deserialize(topic, data))
            if topic.name == effort_topic:
                intake.effort(arrival * 1e-9, *read_effort(deserialize(topic, data), source))
            if topic.name in signals:
                yield from self._signals(signals[topic.name], topic, data)
        if not usable:
            raise bag.refusal(f"has no efforts for the joints of the arm on {self.topic}")

    def felt(
        self, detector: Detector, also: Collection[topics.Topic] = ()
    ) -> Iterator[Sample | Event | Message]:
        """`stream`, with the events that `detector` raises. Each sample has just been fed to it."""
        requests: deque[float] = deque()
        for item in self.stream([*also, topics.STOP_REQUEST, topics.STATUS]):
            if isinstance(item, Sample):
                yield from detector.update(item)
                yield item
                # A request can overtake the samples on its way to the recorder.
                while requests and not 0 < requests[0] - item.time < 1:
                    yield from detector.stop("the stop service", requests.popleft())
            elif isinstance(item, Signal):
                yield from detector.status(*item)
            elif item.name == topics.STOP_REQUEST.name:
                requests.append(read_time(item.content.stamp))
            elif item.name == topics.STATUS.name:
                yield from detector.handle(getattr(item.content, "handling", None) or "empty")
                yield from [item] * (topics.STATUS in also)
            else:
                yield item
        yield from detector.finish()

    def effort_topic(self, bag: Bag) -> str | None:
        """The bag's name for the profile's separate topic of efforts, if it has one."""
        source = self.effort
        found = source.topic and bag.find(source.topic, source.type)
        if source.topic and not found:
            raise bag.refusal(f"lacks {source.topic} ({source.type}), where the efforts are")
        return found

    def stop_topics(self, bag: Bag) -> dict[str, list[StopSignal]]:
        """Those of the profile's stop signals that the bag has, by its names for their topics."""
        signals: dict[str, list[StopSignal]] = {}
        for signal in self.arm.profile.stops:
            if found := bag.find(signal.topic, signal.type):
                signals.setdefault(found, []).append(signal)
        return signals

    def _effort_in(self, bag: Bag) -> EffortSource:
        """The profile's, unless rrc wrote the bag and put that topic into the joint states."""
        source = self.arm.profile.effort
        if source.topic and not bag.find(source.topic, source.type) and (arm := recorded_arm(bag)):
            stored = arm.profile.effort
            if not stored.topic and (stored.kind == "torque") == (source.kind == "torque"):
                return source.model_copy(update={"kind": stored.kind, "topic": None})
        return source

    def _signals(self, signals: list[StopSignal], topic: BagTopic, data: bytes) -> list[Signal]:
        try:
            message = deserialize(topic, data)
        except UnknownType as error:
            self.notes.append(f"Stops on {topic.name} are not read. {error}")
            signals.clear()
        return [Signal(signal, read_field(message, signal.field)) for signal in signals]

    def _joint_topic(self, bag: Bag, asked: str | None) -> str:
        profile = self.arm.profile
        named = bag.find(asked or profile.driver.joint_states, JOINT_STATE)
        if asked and not named:
            raise bag.refusal(f"has no joint states on {asked}")
        efforts = profile.effort.topic and bag.find(profile.effort.topic, JOINT_STATE)
        seen: dict[str, set[str]] = {}
        for name in [named] if named else []:
            seen[name] = self._joints_on(bag, name)
            if seen[name].issuperset(profile.joints):
                return name
        if not asked:
            others = set(bag.of_type(JOINT_STATE)) - {named, efforts}
            seen |= {name: self._joints_on(bag, name) for name in sorted(others)}
        fitting = [name for name, joints in seen.items() if joints.issuperset(profile.joints)]
        if len(fitting) > 1:
            raise InputError(
                f"{bag.path} has the arm's joint states on {', '.join(fitting)}; "
                "choose one with --topic."
            )
        if not seen:
            raise bag.refusal(f"has no {JOINT_STATE} messages")
        if not fitting:
            held = "; ".join(f"{name} has {sorted(joints)}" for name, joints in seen.items())
            raise bag.refusal(
                f"has no joint states of {profile.name}, whose joints are {list(profile.joints)}: "
                f"{held}. Give the right --robot"
            )
        return fitting[0]

    def _joints_on(self, bag: Bag, name: str) -> set[str]:
        """The joints that a topic names; grippers and other robots may share it with the arm."""
        joints: set[str] = set()
        for topic, _, data in islice(bag.records({name}), _GLANCE):
            joints.update(deserialize(topic, data).name)
            if joints.issuperset(self.arm.joint_names):
                break
        return joints


def read_samples(path: Path, arm: Arm, topic: str | None = None) -> Iterator[Sample]:
    """The arm's joint states in a CSV log or a bag."""
    return Recording(path, arm, topic).samples()
