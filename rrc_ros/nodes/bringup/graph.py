"""The one list of nodes, which the launch files and `rrc demo` both start. It needs no ROS."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from pydantic import Field, field_validator

from rrc_ros.arm.model import load_arm
from rrc_ros.arm.profile import load_profile
from rrc_ros.bags.writer import check_unused
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.settings import Settings
from rrc_ros.sim.routine import WANTS, hidden_weights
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


class GraphOptions(Settings):
    """What every graph takes. Each field is also a launch argument."""

    has_driver: ClassVar[bool] = False
    """Whether a real arm's driver runs beside it, and publishes the arm's frames."""

    robot: str = Field("panda", description="A shipped robot or a YAML profile.")
    scene: str = Field("tabletop", description="A shipped scene or a YAML file.")
    rule: str = Field("bayes", description="The learning rule.")
    profile: str = Field("", description="A name under which to keep and load a person's feedback.")
    seed: int = Field(0, ge=0, lt=2**63, description="Of every random choice.")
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
        return Task(load_arm(self.robot), scene)

    def node(self, module: str, *, essential: bool = False, **parameters: Parameter) -> NodeSpec:
        """A node that knows the robot and the scene."""
        shared = self.model_dump(include={"robot", "scene", "use_sim_time"})
        return NodeSpec(module, shared | parameters, essential)

    def learning_nodes(self) -> list[NodeSpec]:
        """The nodes that feel, learn and show. None of them can command an arm."""
        recorder = self.node("recorder", essential=True, directory=self.record)
        return [
            *([recorder] if self.record else []),
            self.node("detector"),
            self.node("learner", rule=self.rule, profile=self.profile, seed=self.seed),
            self.node("visualizer"),
            *([self.node("console", port=self.port)] if self.console else []),
        ]

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        raise NotImplementedError


class SimulationGraph(GraphOptions):
    """A simulated arm, and a simulated person unless you are the teacher."""

    namespace: str = Field("rrc_sim", description="Keeps its commands from a real arm's driver.")
    person: bool = Field(True, description="Whether a simulated person teaches.")
    wants: str = Field(WANTS, description="That person's hidden weights.")
    repeat: bool = Field(True, description="Return to the start after each run, and go again.")
    autostart: bool = Field(True, description="Run the task as soon as the nodes are up.")

    def verify(self) -> Task:
        """Refuse now what a node would refuse later."""
        task = super().verify()
        assert task is not None
        if self.person:
            hidden_weights(task, self.wants)
        return task

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        wanted = {
            "reward_learner": True,
            "planner": True,
            "sim_person": self.person,
            "recorder": self.record,
        }
        awaited = [name for name, on in wanted.items() if on and self.autostart]
        return [
            *self.learning_nodes(),
            self.node("planner"),
            self.node("executor", simulated=True, repeat=self.repeat, autostart=",".join(awaited)),
            self.node("study"),
            self.node("sim_arm", seed=self.seed),
            *([self.node("sim_person", wants=self.wants, seed=self.seed)] if self.person else []),
        ]


class HardwareGraph(GraphOptions):
    """A real arm, whose driver is already running. It starts disabled."""

    has_driver: ClassVar[bool] = True

    robot: str = Field(description="A shipped robot or a YAML profile.")
    local: bool = Field(False, description="Keep the nodes out of other machines' reach.")

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        return [
            *self.learning_nodes(),
            self.node("planner"),
            self.node("executor", simulated=False),
            self.node("study"),
        ]
