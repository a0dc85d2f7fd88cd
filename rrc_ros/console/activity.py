"""What the arm is doing, in words for the person beside it."""

from dataclasses import dataclass

STALE = 2.0
"""An executor that has been silent for this long is no longer believed [s]."""

_STATES = {
    "waiting": ("waiting", "Waiting for the robot"),
    "disabled": ("held", "Not enabled"),
    "idle": ("waiting", "At rest"),
    "planning": ("waiting", "Planning"),
    "moving": ("moving", "Moving"),
    "returning": ("waiting", "Going back to the start"),
    "guiding": ("touched", "Following your hand"),
    "stopped": ("held", "Stopped"),
    "paused": ("held", "Paused"),
    "fault": ("fault", "Holding after a fault"),
}
"""The bar's tone and title for each state of the executor."""


@dataclass(frozen=True)
class Activity:
    """What the executor reports."""

    state: str = "waiting"
    reason: str = ""
    touched: bool = False
    simulated: bool = False

    @property
    def headline(self) -> tuple[str, str]:
        """The bar's tone and title."""
        if self.touched and self.state == "moving":
            return "touched", "Feeling your push"
        return _STATES[self.state]

    @property
    def hint(self) -> str:
        """What the person can do now."""
        if self.state == "waiting":
            return "No executor is heard in this ROS domain and namespace."
        if not self.simulated:
            return "This is a real arm: the page can stop it and teach it, but never moves it."
        if self.state == "guiding":
            return "Lead the cup to the goal, then press Finish. Hold Shift to raise or lower it."
        return "Drag the moving arm to correct it. Drag an object to move it."
