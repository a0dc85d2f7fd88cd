"""What of a bag is replayed, and under which names.

The names are fixed here and relative, whatever the bag or its robot says, and none is a
controller's. So a replay cannot command an arm.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.bags.bag import Bag
from rrc_ros.bags.recording import Recording
from rrc_ros.bags.wire import UnknownType, definition
from rrc_ros.interface import topics
from rrc_ros.interface.topics import JOINT_STATE, Topic

STATES = Topic("joint_states", JOINT_STATE, "events")
_EXECUTOR = (topics.ACTIVE_PLAN, topics.STATUS, topics.STOP_REQUEST, topics.TRIAL)


class Playlist:
    """The driver's and the executor's topics in a bag.

    Attributes:
        routes: From the bag's name for a topic to the topic on which it is replayed.
        profile: The arm's, as a detector must have it to hear those topics.
    """

    def __init__(self, path: Path, arm: Arm, topic: str | None = None) -> None:
        self.bag = bag = Bag(path)
        self.recording = recording = Recording(bag, arm, topic)
        self.routes = {recording.topic: STATES}
        self.routes |= {name: t for t in _EXECUTOR if (name := bag.find(t.name, t.type))}
        effort, stops = recording.effort, []
        if name := recording.effort_topic(bag):
            effort = self._routed(name, effort, "events")
        for name, signals in recording.stop_topics(bag).items():
            try:
                stops += [self._routed(name, signal, "latched") for signal in signals]
            except UnknownType as error:
                bag.notes.append(f"Stops on {name} are not replayed. {error}")
        driver = arm.profile.driver.model_copy(update={"joint_states": STATES.name})
        changes = {"driver": driver, "effort": effort, "stops": tuple(stops), "xacro_args": {}}
        self.profile: RobotProfile = arm.profile.model_copy(update=changes)

    def ros2_command(self, namespace: str, rate: float) -> list[str]:
        """The `ros2 bag play` that plays these topics, and no other, into `namespace`."""
        remaps = [f"{name}:={namespace.rstrip('/')}/{to.name}" for name, to in self.routes.items()]
        return [
            *("ros2", "bag", "play", str(self.bag.path.resolve()), "--rate", str(rate)),
            *("--clock", "100", "--delay", "2", "--disable-keyboard-controls"),
            *("--topics", *self.routes, "--remap", *remaps),
        ]

    def _routed(self, name: str, source: Any, qos: Any) -> Any:
        """`source` of efforts or stops, moved to the topic on which `name` is replayed."""
        definition(source.type)  # Nodes import the type, so it must be of an installed interface.
        topic = self.routes.setdefault(name, Topic(f"driver_{len(self.routes)}", source.type, qos))
        return source.model_copy(update={"topic": topic.name})
