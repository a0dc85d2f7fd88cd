"""The one list of nodes, which the launch files and `rrc demo` both start. It needs no ROS."""

from __future__ import annotations

from dataclasses import dataclass, field

from pydantic import Field

from rrc_ros.settings import Settings

NODE_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONUNBUFFERED": "1"}
"""The matrices are small: BLAS threads would only take cores from the other nodes."""

Parameter = bool | int | float | str


@dataclass(frozen=True)
class NodeSpec:
    """A module of `rrc_ros.nodes`, and its ROS parameters."""

    module: str
    parameters: dict[str, Parameter] = field(default_factory=dict)

    @property
    def executable(self) -> str:
        """Its name for `ros2 run rrc_ros`."""
        return f"rrc_{self.module}"


class GraphOptions(Settings):
    """What every graph takes. Each field is also a launch argument."""

    robot: str = Field("panda", description="A shipped robot or a YAML profile.")
    scene: str = Field("tabletop", description="A shipped scene or a YAML file.")
    rule: str = Field("bayes", description="The learning rule.")
    profile: str = Field("", description="A name under which to keep and load a person's feedback.")
    seed: int = Field(0, ge=0, lt=2**63, description="Of every random choice.")
    record: str = Field("", description="A new folder for a bag of the run.")
    console: bool = Field(False, description="Serve the browser console, on this machine only.")
    port: int = Field(8080, ge=1, le=65535, description="The console's, or the next free one.")

    def node(self, module: str, **parameters: Parameter) -> NodeSpec:
        """A node that knows the robot and the scene."""
        return NodeSpec(module, {"robot": self.robot, "scene": self.scene, **parameters})

    def learning_nodes(self) -> list[NodeSpec]:
        """The nodes that feel, learn and show. None of them can command an arm."""
        return [
            *([self.node("recorder", directory=self.record)] if self.record else []),
            self.node("detector"),
            self.node("learner", rule=self.rule, profile=self.profile, seed=self.seed),
            self.node("visualizer"),
            *([self.node("console", port=self.port)] if self.console else []),
        ]

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        raise NotImplementedError


class Simulation(GraphOptions):
    """A simulated arm, and a simulated person unless you are the teacher."""

    person: bool = Field(True, description="Whether a simulated person teaches.")
    wants: str = Field("laptop=8,cup=3", description="That person's hidden weights.")
    repeat: bool = Field(True, description="Return to the start after each run, and go again.")

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        return [
            *self.learning_nodes(),
            self.node("planner"),
            self.node("executor", simulated=True, repeat=self.repeat),
            self.node("study"),
            self.node("sim_arm", seed=self.seed),
            *([self.node("sim_person", wants=self.wants, seed=self.seed)] if self.person else []),
        ]


class Hardware(GraphOptions):
    """A real arm, whose driver is already running. It starts disabled."""

    robot: str = Field(description="A shipped robot or a YAML profile.")

    def nodes(self) -> list[NodeSpec]:
        """The whole graph."""
        return [
            *self.learning_nodes(),
            self.node("planner"),
            self.node("executor", simulated=False),
            self.node("study"),
        ]
