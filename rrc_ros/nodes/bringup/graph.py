"""The one list of nodes, which the launch files and `rrc demo` both start. It needs no ROS."""

from __future__ import annotations

import json
import re
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, field_validator

from rrc_ros.arm.model import load_arm
from rrc_ros.arm.profile import load_profile
from rrc_ros.bags.writer import check_unused
from rrc_ros.errors import InputError
from rrc_ros.execution.executor import ExecutorSettings
from rrc_ros.geometry.steps import check_steps
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.settings import Settings
from rrc_ros.sim.driver import SimulatorSettings
from rrc_ros.sim.own_people import make_person
from rrc_ros.sim.routine import hidden_weights, usual_wants
from rrc_ros.sim.styles import DEFAULT_STYLE, STYLES
from rrc_ros.study.design import load_study
from rrc_ros.study.itinerary import Itinerary
from rrc_ros.teaching.learner import check_rule
from rrc_ros.teaching.profiles import profile_path

NODE_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONUNBUFFERED": "1"}
"""The matrices are small: BLAS threads would only take cores from the other nodes."""

Parameter = bool | int | float | str


@dataclass(frozen=True)
class NodeSpec:
    """A module of `rrc_ros.nodes`, and its ROS parameters.

    Attributes:
        essential: A launch file ends the graph when this node ends. It restarts any other.
    """

    module: str
    parameters: dict[str, Parameter] = field(default_factory=dict)
    essential: bool = False

    @property
    def executable(self) -> str:
        """Its name for `ros2 run rrc_ros`."""
        return f"rrc_{self.module}"

    def ros_arguments(self, namespace: str) -> list[str]:
        """The command line that gives it its parameters, where there is no `launch`."""
        arguments = ["--ros-args", "--disable-external-lib-logs"]
        arguments += ["-r", f"__ns:=/{namespace.strip('/')}"]
        for name, value in self.parameters.items():
            # Values are read as YAML: unquoted, a profile named 007 would arrive as a number.
            arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return arguments


def _same_as(settings: type[Settings], name: str, default: object) -> Any:
    """The field `name` of `settings`, with its limits and words, and another default."""
    same = copy(settings.model_fields[name])
    same.default = default
    return same


class GraphOptions(Settings):
    """What every graph takes. Each field is also a launch argument."""

    has_driver: ClassVar[bool] = False
    """Whether a real arm's driver runs beside it, and publishes the arm's frames."""

    robot: str = Field("panda", description="A shipped robot or a YAML profile.")
    scene: str = Field("tabletop", description="A shipped scene or a YAML file.")
    rule: str = Field("bayes", description="The learning rule.")
    profile: str = Field("", description="A name under which to keep and load a person's feedback.")
    seed: int = Field(0, ge=0, lt=2**63, description="Of every random choice.")
    own_rules: str = Field("", description="Your own rules that `set_rule` may take, one a line.")
    rejoin: bool = Field(
        True, description="A learner carries on the session of a running executor."
    )
    record: str = Field("", description="A new folder for a bag of the run.")
    console: bool = Field(False, description="Serve the browser console, on this machine only.")
    port: int = Field(8080, ge=1, le=65535, description="The console's, or the next free one.")
    rviz: bool = Field(True, description="Open RViz, where it is installed.")
    namespace: str = Field(
        "", description="Of every node. The profile's topics are relative to it."
    )
    local: bool = Field(True, description="Keep the nodes out of other machines' reach.")
    use_sim_time: bool = Field(False, description="Follow /clock.")

    @field_validator("namespace")
    @classmethod
    def _is_ros_name(cls, name: str) -> str:
        if not re.fullmatch(r"/?([A-Za-z_]\w*(/|$))*", name, re.ASCII):
            raise ValueError("should be words of letters, digits and _, such as /lab/arm_1")
        return name.strip("/")

    def verify(self) -> Task | None:
        """Refuse now what a node would refuse later. None if the model is the driver's to give."""
        scene = load_scene(self.scene)
        check_rule(self.rule)
        if self.profile:
            profile_path(self.profile)
        if self.record:
            check_unused(Path(self.record).expanduser())
        if self.has_driver and load_profile(self.robot).urdf is None:
            return None
        task = Task(load_arm(self.robot), scene)
        check_steps(scene.steps, task.arm, task.layout)
        return task

    def values_of(self, settings: type[Settings]) -> dict[str, Any]:
        """Its values for the parameters of the node that has those `settings`."""
        return self.model_dump(include=set(settings.model_fields))

    def node(self, module: str, *, essential: bool = False, **parameters: Parameter) -> NodeSpec:
        """A node that knows the robot and the scene."""
        shared = self.model_dump(include={"robot", "scene", "use_sim_time"})
        return NodeSpec(module, shared | parameters, essential)

    def learning_nodes(self) -> list[NodeSpec]:
        """The nodes that feel, learn and show. None of them can command an arm."""
        learning = self.model_dump(include={"rule", "profile", "seed", "own_rules", "rejoin"})
        recorder = self.node("recorder", essential=True, directory=self.record)
        return [
            *([recorder] if self.record else []),
            self.node("detector"),
            self.node("learner", **learning),
            self.node("visualizer"),
            *([self.node("console", port=self.port)] if self.console else []),
        ]

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        raise NotImplementedError


class MovingGraph(ExecutorSettings, GraphOptions):
    """What the graphs that command an arm share."""

    planning_scene: bool = Field(True, description="Follow MoveIt's, where one is published.")
    study: str = Field("", description="A study's YAML file, to step a participant through.")
    participant: str = Field("", description="Their name, which ends in their number, such as p01.")
    first_round: int = Field(1, description="Of the study, to go on with a broken-off session.")

    def verify(self) -> Task | None:
        """Refuse now what a node would refuse later."""
        if self.participant and not self.study:
            raise InputError("A `participant` needs a `study`.")
        if self.study:
            if self.profile:
                raise InputError(
                    "A study resets the learner between rounds, so it takes no `profile`."
                )
            Itinerary(design := load_study(self.study), self.participant, self.first_round)
            for rule in design.conditions.values():
                check_rule(rule)
        return super().verify()

    def moving_nodes(self, **executor: Parameter) -> list[NodeSpec]:
        """The learning nodes, the planner, an executor with these parameters too, and the study."""
        learning, study = self.learning_nodes(), self.node("study")
        if self.study:
            rules = "\n".join(filter(None, [self.own_rules, *load_study(self.study).own_rules]))
            plain = self.model_copy(update={"own_rules": rules, "console": False})
            learning = [*plain.learning_nodes(), self.node("console", port=self.port, study=True)]
            who = self.model_dump(include={"participant", "first_round"})
            # If it were restarted, it would begin again.
            study = self.node("study", essential=True, file=self.study, **who)
        parameters: dict[str, Any] = self.values_of(ExecutorSettings) | executor
        parameters["planning_scene"] = self.planning_scene
        return [*learning, self.node("planner"), self.node("executor", **parameters), study]


class SimulationGraph(SimulatorSettings, MovingGraph):
    """A simulated arm, and a simulated person unless you are the teacher."""

    namespace: str = Field("rrc_sim", description="Keeps its commands from a real arm's driver.")
    person: bool = Field(True, description="Whether a simulated person teaches.")
    wants: str = Field("usual", description="That person's hidden weights; or the scene's usual.")
    tracker: bool = Field(True, description="Walk and report whatever the scene tracks.")
    style: str = Field(DEFAULT_STYLE, description=f"{', '.join(STYLES)}, or file.py:Class.")
    seed: int = _same_as(GraphOptions, "seed", 0)
    enabled: bool = _same_as(ExecutorSettings, "enabled", True)
    speed: float = _same_as(ExecutorSettings, "speed", 1.0)
    repeat: bool = _same_as(ExecutorSettings, "repeat", True)
    autostart: bool = Field(True, description="Run the task as soon as the nodes are up.")

    @property
    def wanted(self) -> str:
        """The person's `wants`, as weights."""
        return usual_wants(load_scene(self.scene).name) if self.wants == "usual" else self.wants

    def verify(self) -> Task:
        """Refuse now what a node would refuse later."""
        task = super().verify()
        assert task is not None
        if self.person and not self.study:
            make_person(task, hidden_weights(task, self.wanted), self.style)
        return task

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        alone = not self.study  # Or a participant teaches, and the study sets the arm off.
        wanted = {
            "reward_learner": True,
            "planner": True,
            "sim_person": self.person,
            "recorder": self.record,
        }
        awaited = ",".join(name for name, on in wanted.items() if on and self.autostart and alone)
        person = self.node("sim_person", wants=self.wanted, style=self.style, seed=self.seed)
        return [
            *self.moving_nodes(simulated=True, autostart=awaited, repeat=self.repeat and alone),
            self.node("sim_arm", tracker=self.tracker, **self.values_of(SimulatorSettings)),
            *([person] if self.person and alone else []),
        ]


class HardwareGraph(MovingGraph):
    """A real arm, whose driver is already running. It starts disabled."""

    has_driver: ClassVar[bool] = True

    robot: str = Field(description="A shipped robot or a YAML profile.")
    local: bool = Field(False, description="Keep the nodes out of other machines' reach.")

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        return self.moving_nodes(simulated=False)
