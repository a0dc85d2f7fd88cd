"""What each maker's driver does that a profile does not say."""

from dataclasses import dataclass, field
from math import inf

from rrc_ros.arm.profile import RobotProfile, Status, StopSignal


@dataclass(frozen=True)
class Maker:
    """A driver's habits.

    Attributes:
        loses_stops: Whether a stop makes it fail before it can report the stop. Its messages then
            freeze on Humble, and cease on later distributions.
        wraps: Whether it gives angles within ±π, and takes the nearest turn of a command.
        path_tolerance: Of its trajectory controller [rad].
        merged_states: Where another node repeats its joint states at 30 Hz, with new stamps.
        gripper: Joints that share its joint states, and have no effort.
        running: What a stop signal reads while all is well, by `Type.field`.
    """

    loses_stops: bool = False
    wraps: bool = False
    path_tolerance: float = inf
    merged_states: str | None = None
    gripper: tuple[str, ...] = ()
    running: dict[str, int] = field(default_factory=dict)

    def reading(self, signal: StopSignal, stopped: bool) -> Status:
        """What `signal` says while the arm runs, or once its stop button is pressed."""
        stops = signal.person + signal.collision + signal.fault
        if stopped:
            return stops[0]
        numbers = (bool(n) if isinstance(stops[0], bool) else n for n in range(len(stops) + 1))
        unlisted = next((value for value in numbers if not signal.meaning(value)), 0)
        return self.running.get(f"{signal.type.rpartition('/')[2]}.{signal.field}", unlisted)


MAKERS = {
    "franka_msgs": Maker(
        loses_stops=True,
        merged_states="joint_states",
        running={"FrankaRobotState.robot_mode": 2, "FrankaState.robot_mode": 2},
    ),
    "example_interfaces": Maker(wraps=True, gripper=("robotiq_85_left_knuckle_joint",)),
    "lbr_fri_idl": Maker(
        loses_stops=True,
        running={"LBRState.session_state": 4, "LBRState.drive_state": 2},
    ),
    "ur_dashboard_msgs": Maker(
        path_tolerance=0.2, running={"SafetyMode.mode": 1, "RobotMode.mode": 7}
    ),
}
"""Franka, Kinova, KUKA and Universal Robots, by the package of their stop messages."""


def maker_of(profile: RobotProfile) -> Maker:
    """The maker whose messages the profile listens to; otherwise a plain `ros2_control` arm."""
    packages = (signal.type.partition("/")[0] for signal in profile.stops)
    return next((MAKERS[package] for package in packages if package in MAKERS), Maker())
