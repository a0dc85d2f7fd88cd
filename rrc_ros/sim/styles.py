"""The kinds of simulated people."""

from dataclasses import dataclass

from rrc_ros.errors import InputError
from rrc_ros.settings import Vector3


@dataclass(frozen=True)
class Style:
    """How a person corrects an arm.

    Attributes:
        both_hands: Whether the other hand guides the elbow.
        span: The tool is held at its tip and this far above, so that it can be twisted [m].
        delay: From seeing to acting [s].
        reach: The range of the share of the way to their own path that a push aims for.
        noise: The standard deviation of each push's aim [rad per joint].
        bias: What they add to every aim, in the base frame [m].
        strength: The most that they apply at one point [N].
        seconds: Their shortest, median and longest push [s].
        one_thing: Whether a push mends only what they dislike most, and leaves the rest.
        aims: If not, they shove the right way with a force that says nothing of how far.
        bumps: How often they knock against the arm by accident [1/s].
        alarm: They stop an arm that is about to cost this much more than their own path.
    """

    both_hands: bool = True
    span: float = 0.2
    delay: float = 0.3
    reach: tuple[float, float] = (0.7, 1.0)
    noise: float = 0.01
    bias: Vector3 = (0, 0, 0)
    strength: float = 25.0
    seconds: tuple[float, float, float] = (0.3, 1.8, 5.0)
    one_thing: bool = False
    aims: bool = True
    bumps: float = 0.0
    alarm: float = 15.0


STYLES = {
    "two-handed": Style(),
    "hand-only": Style(both_hands=False, span=0.14),
    "noisy": Style(span=0.25, delay=0.8, reach=(0.4, 1.3), noise=0.05),
    "biased": Style(span=0.16, reach=(1.1, 1.5), bias=(0, 0, -0.03)),
    "one-thing": Style(both_hands=False, span=0.18, one_thing=True),
    "weak": Style(span=0.12, strength=10.0),
    "brief": Style(span=0.24, seconds=(0.3, 0.55, 0.8)),
    "direction": Style(both_hands=False, span=0.22, seconds=(0.4, 1.1, 2.5), aims=False),
    "piecemeal": Style(span=0.15, reach=(0.25, 0.5)),
    "clumsy": Style(span=0.26, bumps=0.25),
}
DEFAULT_STYLE = "two-handed"


def style_named(name: str) -> Style:
    """One of `STYLES`."""
    if name not in STYLES:
        raise InputError(f"No kind of person {name!r}; choose from {', '.join(STYLES)}.")
    return STYLES[name]
