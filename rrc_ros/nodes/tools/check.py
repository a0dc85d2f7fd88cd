"""Listens to an arm's driver and tests it against the profile. It never sends a command."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import rclpy
from rclpy.qos import QoSCompatibility, QoSProfile, qos_check_compatible

from rrc_ros.arm.profile import StopSignal
from rrc_ros.contact.checkup import Finding, examine, judge
from rrc_ros.contact.events import Sample
from rrc_ros.interface.topics import JOINT_STATE, TRAJECTORY, joint_states
from rrc_ros.nodes.support.controller_probe import ControllerProbe
from rrc_ros.nodes.support.interfaces import QOS, SAMPLES
from rrc_ros.nodes.tools.listener import ListenerNode

DISCOVERY = 5.0
"""How long to wait for a first sample [s]."""


class CheckNode(ListenerNode):
    """Judges what it hears."""

    def __init__(self) -> None:
        super().__init__("check")
        self._driver = self.arm.profile.driver
        self._states = self.inbox(joint_states(self._driver))
        self._names: set[str] = set()
        self._samples: list[Sample] = []
        self._signals: dict[StopSignal, object] = {}

    def findings(self, seconds: float) -> Iterator[Finding]:
        """Listen to `seconds` of joint states, and judge all that was heard."""
        arrivals: list[float] = []
        for batch in self.batches(seconds, DISCOVERY):
            self._samples += batch
            arrivals += [self.now()] * len(batch)
            self._names.update(name for state in self._states for name in state.name)
            self._signals.update(self._feed.signals())
        profile = self.arm.profile
        yield (states := self._source("joint states", self._driver.joint_states, JOINT_STATE))
        if profile.effort.topic:
            yield self._source("effort", profile.effort.topic, profile.effort.type)
        yield from (controller := list(self._controller()))
        if controller[0].verdict == "ok":
            yield self._controller_settings()
        yield from map(self._stop_signal, profile.stops)
        if states.verdict == "ok":
            yield self._joint_names()
        if self._samples:
            yield from examine(self.arm, self._samples, arrivals)

    def _source(self, check: str, topic: str, kind: str) -> Finding:
        """Whether someone publishes `topic` in a way that we can hear."""
        name = self.resolve_topic_name(topic)
        publishers = self.get_publishers_info_by_topic(name)
        if not publishers:
            return Finding(check, "failed", f"nobody publishes {name}", self._elsewhere(name, kind))
        return _match(check, name, kind, publishers, [(p.qos_profile, SAMPLES) for p in publishers])

    def _controller(self) -> Iterator[Finding]:
        name = self.resolve_topic_name(self._driver.command)
        listeners = self.get_subscriptions_info_by_topic(name)
        if not listeners:
            remedy = f"{self._elsewhere(name, TRAJECTORY)} The key is `driver.controller`."
            yield Finding("controller", "failed", f"nobody listens on {name}", remedy)
            return
        pairs = [(QOS["events"], listener.qos_profile) for listener in listeners]
        yield _match("controller", name, TRAJECTORY, listeners, pairs)
        rivals = {each.node_name for each in self.get_publishers_info_by_topic(name)}
        if rivals - {"executor"}:
            detail = f"{', '.join(sorted(rivals))} can command the arm too"
            yield Finding("controller", "warning", detail, "End them: rrc guards only its own.")

    def _controller_settings(self) -> Finding:
        probe = ControllerProbe(self)
        reading = probe.read()
        while not reading.done():
            rclpy.spin_once(self, timeout_sec=0.05)
        return probe.judge(reading.result())

    def _stop_signal(self, signal: StopSignal) -> Finding:
        if signal.optional and not self.count_publishers(self.resolve_topic_name(signal.topic)):
            remedy = "Without it, rrc knows the arm's own stops only by how its joint states fail."
            return Finding("stop signal", "warning", f"nobody publishes {signal.topic}", remedy)
        check = "stop signal"
        if unheard := [why for why in self._feed.unheard if f" {signal.topic} " in why]:
            return Finding(check, "failed", f"{signal.type} is not installed", unheard[0])
        source = self._source(check, signal.topic, signal.type)
        if source.verdict != "ok":
            return source
        if signal not in self._signals:
            remedy = "If it is sent only on change, set `latched: true`; else restart the driver."
            return Finding(check, "failed", f"nothing came on {signal.topic}", remedy)
        value = self._signals[signal]
        stopped = signal.meaning(value) is not None
        detail = f"{signal.field} = {value} on {signal.topic}"
        return judge(check, not stopped, detail, "The arm is stopped: release it, and recover.")

    def _joint_names(self) -> Finding:
        if not self._names:
            remedy = "Activate the joint state broadcaster, and check the driver's log."
            return Finding("joint names", "failed", "no joint states came", remedy)
        missing = [name for name in self.joints if name not in self._names]
        lack = f"there is no {', '.join(missing)}" if missing else "no one message has them all"
        detail = f"all {len(self.joints)} are there" if self._samples else lack
        remedy = f"Take `joints`, and the URDF's names, from: {', '.join(sorted(self._names))}."
        return judge("joint names", self._samples, detail, remedy)

    def _elsewhere(self, name: str, kind: str) -> str:
        """Advice for a missing topic."""
        topics = self.get_topic_names_and_types()
        others = sorted(topic for topic, kinds in topics if kind in kinds and topic != name)
        if others:
            return f"Mend the profile or --namespace; this type is on {', '.join(others)}."
        return "Start it, with the ROS_DOMAIN_ID of this shell."


def _match(
    check: str, name: str, kind: str, peers: list[Any], pairs: list[tuple[QoSProfile, QoSProfile]]
) -> Finding:
    """Whether a peer has our type, and a (publisher, subscription) pair of QoS fits."""
    if kind not in (kinds := {peer.topic_type for peer in peers}):
        detail = f"{name} is {', '.join(sorted(kinds))}"
        return Finding(check, "failed", detail, f"Name a topic of type {kind} in the profile.")
    verdicts = [qos_check_compatible(*map(_essentials, pair)) for pair in pairs]
    if all(verdict == QoSCompatibility.ERROR for verdict, _ in verdicts):
        remedy = "Give that node the default QoS."
        return Finding(check, "failed", f"the QoS of {name} does not fit: {verdicts[0][1]}", remedy)
    reliability = peers[0].qos_profile.reliability.short_key.replace("_", " ")
    return Finding(check, "ok", f"{name}, {reliability}")


def _essentials(qos: QoSProfile) -> QoSProfile:
    """Discovery reports unset durations as endless ones, which rclpy takes for a mismatch."""
    return QoSProfile(depth=1, reliability=qos.reliability, durability=qos.durability)
