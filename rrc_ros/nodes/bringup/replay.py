"""The graph that replays a bag: no planner, no executor, and nothing on a controller's topic."""

from __future__ import annotations

import atexit
import shutil
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal
from xml.etree import ElementTree

from pydantic import Field, field_validator

from rrc_ros.arm.link_shapes import self_contained
from rrc_ros.arm.model import load_arm
from rrc_ros.bags.bag import Bag
from rrc_ros.bags.playlist import Playlist
from rrc_ros.bags.recorded import first_message, recorded_arm, recorded_scene
from rrc_ros.bags.wire import is_current
from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.interface.topics import REPLAY_NAMESPACE
from rrc_ros.nodes.bringup.graph import GraphOptions, NodeSpec
from rrc_ros.reward.task import Task
from rrc_ros.teaching.rule_names import is_own
from rrc_ros.units import STORED


class ReplayGraph(GraphOptions):
    """A bag played through the live detector, learner and visualizer, on its own clock."""

    bag: str = Field(description="A bag's folder or file.")
    robot: str = Field("", description="A shipped robot or a YAML profile; by default the bag's.")
    scene: str = Field("", description="A shipped scene or a YAML file; by default the bag's.")
    rule: str = Field("", description="The learning rule; by default the bag's.")
    seed: int = Field(-1, ge=-1, lt=2**63, description="The learner's; -1 takes the bag's.")
    plan: str = Field("", description="A CSV file of plans, for a bag that holds none.")
    topic: str = Field("", description="Of the joint states in the bag.")
    rate: float = Field(1.0, gt=0, le=10, description="Times as fast as it was recorded.")
    player: Literal["rrc", "ros2"] = Field("rrc", description="ros2 plays with `ros2 bag play`.")
    namespace: str = Field(REPLAY_NAMESPACE, description=f"It always ends in {REPLAY_NAMESPACE}.")
    rejoin: bool = Field(False, description="A replay has no session to carry on.")
    use_sim_time: bool = Field(True, description="Follow the player's /clock.")

    @field_validator("namespace")
    @classmethod
    def _apart_from_live_graphs(cls, namespace: str) -> str:
        """A live detector must never take replayed joint states for its arm's."""
        inner = namespace.rpartition("/")[2]
        if inner == REPLAY_NAMESPACE:
            return namespace
        return f"{namespace}/{REPLAY_NAMESPACE}".lstrip("/")

    def verify(self) -> Task | None:
        """Refuse now what a node would refuse later."""
        if self.profile:
            raise InputError("A replay repeats the bag's resets too, so it takes no `profile`.")
        if self.player == "ros2" and self.plan:
            raise InputError("`ros2 bag play` plays only what the bag holds; use player:=rrc.")
        if self.player == "ros2" and not all(
            map(is_current, Bag(Path(self.bag).expanduser()).topics)
        ):
            raise InputError("An earlier rrc wrote this bag, in other messages; use player:=rrc.")
        return GraphOptions.verify(_completed(self))

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        options = _completed(self)
        own = self.model_dump(include={"bag", "plan", "topic", "rate", "player"})
        followed = {"recorded_scenes": not self.scene, "recorded_rules": not self.rule}
        player = options.node("player", essential=True, **own, **followed)
        original = str(Path(options.robot).with_name(f"recorded{STORED}"))
        # It makes the clock, so it cannot follow it.
        player.parameters.update(robot=original, use_sim_time=False)
        nodes = options.learning_nodes()
        next(node for node in nodes if node.module == "detector").parameters["replayed"] = True
        return [*nodes, player]


@cache
def _completed(options: ReplayGraph) -> ReplayGraph:
    """`options` with all that they leave to the bag; the nodes take a robot and scene as files."""
    path = Path(options.bag).expanduser()
    bag = Bag(path)
    arm = load_arm(options.robot) if options.robot else recorded_arm(bag) or load_arm("panda")
    folder = Path(mkdtemp(prefix="rrc-replay-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    # A model's file goes through xacro, which runs what it finds in `${...}` and in its own tags.
    urdf = ElementTree.tostring(ElementTree.fromstring(self_contained(arm))).replace(b"$", b"_")
    (folder / "robot.urdf").write_bytes(urdf)
    replayed = Playlist(path, arm, options.topic or None).profile
    for name, profile in {f"recorded{STORED}": arm.profile, f"replayed{STORED}": replayed}.items():
        profile = profile.model_copy(update={"urdf": Path("robot.urdf")})
        (folder / name).write_text(profile.model_dump_json(), encoding="utf-8")
    scene = options.scene or "tabletop"
    if not options.scene and (recorded := recorded_scene(bag)):
        scene = str(folder / f"scene{STORED}")
        Path(scene).write_text(recorded.to_json(), encoding="utf-8")
    belief = first_message(bag, topics.BELIEF)
    found = {
        "robot": str(folder / f"replayed{STORED}"),
        "scene": scene,
        # A bag must not make us load code.
        "rule": options.rule or (belief.rule if belief and not is_own(belief.rule) else "bayes"),
        "seed": options.seed if options.seed >= 0 else belief.seed if belief else 0,
    }
    return options.model_copy(update=found)
