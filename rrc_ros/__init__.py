"""A robot arm that learns what a person wants from pushes, stops and advice.

The names below are imported when they are first used, so that commands and nodes start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rrc_ros.arm.model import load_arm as load_arm
    from rrc_ros.arm.trajectory import Trajectory as Trajectory
    from rrc_ros.choice.feedback import Feedback as Feedback
    from rrc_ros.errors import InputError as InputError
    from rrc_ros.planning.planner import Planner as Planner
    from rrc_ros.records.run import read_run as read_run
    from rrc_ros.reward.features import Feature as Feature
    from rrc_ros.reward.scene import load_scene as load_scene
    from rrc_ros.reward.task import Task as Task
    from rrc_ros.sim.own_people import SimulatedPerson as SimulatedPerson
    from rrc_ros.teaching.learner import Learner as Learner
    from rrc_ros.teaching.own_rules import LearningRule as LearningRule

_HOMES = {
    "load_arm": "arm.model",
    "load_scene": "reward.scene",
    "Task": "reward.task",
    "Feature": "reward.features",
    "Feedback": "choice.feedback",
    "Learner": "teaching.learner",
    "LearningRule": "teaching.own_rules",
    "SimulatedPerson": "sim.own_people",
    "Planner": "planning.planner",
    "Trajectory": "arm.trajectory",
    "read_run": "records.run",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"rrc_ros has no {name!r}; it offers {', '.join(_HOMES)}.")
    return getattr(import_module(f"rrc_ros.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
