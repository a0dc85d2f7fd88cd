"""The kinds of simulated people."""

from dataclasses import dataclass

from rrc_ros.errors import InputError
from rrc_ros.settings import Vector3


@dataclass(frozen=True)
class Style:
    """How a person corrects an arm.

    Attributes:
        both_hands: Whether the other hand guides the elbow.
        delay: From seeing to acting [s].
        reach: The range of the share of the way to their own path that a push aims for.
        noise: The standard deviation of each push's aim [rad per joint].
        bias: What they add to every aim, in the base frame [m].
        strength: The most that they apply at one point [N].
    """

    both_hands: bool = True
    delay: float = 0.3
    reach: tuple[float, float] = (0.7, 1.0)
    noise: float = 0.01
    bias: Vector3 = (0, 0, 0)
    strength: float = 25.0


STYLES = {
    "two-handed": Style(),
    "hand-only": Style(both_hands=False),
    "noisy": Style(delay=0.8, reach=(0.4, 1.3), noise=0.05),
    "biased": Style(reach=(1.1, 1.5), bias=(0, 0, -0.03)),
}
DEFAULT_STYLE = "two-handed"


def style_named(name: str) -> Style:
    """One of `STYLES`."""
    if name not in STYLES:
        raise InputError(f"No kind of person {name!r}; choose from {', '.join(STYLES)}.")
    return STYLES[name]
