"""The likelihood of a push on an arm, where the options Q - Q are a continuum.

The Boltzmann rule over those is about a Gaussian around the option that the weights w like best,
and its normaliser depends on w. A push shows only a part of that choice, in one of three ways:

    P(push) = P(seconds) [f P(mending) + (1 - f) (l P(leading) + (1 - l) P(steering))], given w.

Only a push that was felt can lead. The chances f and l, and the usual length of a push, are habits
of the person. Each P is kept as odds against an aimless push. docs/method/learning.md gives the
reasons.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from math import log, sqrt

import numpy as np

from rrc_ros.arrays import Array, single
from rrc_ros.choice.belief import DOUBT
from rrc_ros.choice.evidence import Evidence, Rationality, Reindexed
from rrc_ros.reward.felt import Push
from rrc_ros.reward.hand_contact import HandContact
from rrc_ros.reward.leading import Leading, LeadingModel
from rrc_ros.reward.mending import Mending
from rrc_ros.reward.pace import HoldingBack
from rrc_ros.reward.rays import tilted
from rrc_ros.reward.steering import Habits, Steering
from rrc_ros.reward.widened import as_columns
from rrc_ros.reward.wish import Wish

HABITS = "firmness", "care", "focus", "foresight", "tempo", DOUBT
"""Traits of a person, learned beside their rationality: how far they push, how often as far as
they mean, how often for single features, how often with a whole path in mind, for how long, and how
often for something unknown."""

RATIONALITY = 30.0
"""The median of a person's, for pushes [1/cost]."""

_Ways = tuple[Wish, Steering, Mending, Leading | None, HoldingBack]


@dataclass(frozen=True)
class PushModel:
    """How people push. Give `Learner(task, push=...)` other values, or a subclass."""

    for_features: float = 0.25
    """The chance that a typical person mends one or two features, and does not steer."""
    habit: float = 1.5
    """The standard deviation between people of the log odds of that, and of `completes`."""
    freedom: float = 6.0
    """Of the Student t that results when each push's own rationality is integrated out."""
    least_rationality: float = 10.0
    """Below this, a push is taken to be about something else."""

    leads: float = 0.9
    """The chance that any other push on a yielding arm leads it, and does not steer it."""
    leads_stiff: float = 0.003
    """The same on a stiff arm. The recorded people did not, so it takes some pushes to believe."""
    leading: LeadingModel = field(default_factory=LeadingModel)
    """How it does that."""

    # Steering toward a better bend of the plan.
    slip: float = 2.4
    """A hand's error in each joint, over the push's size, times the root of the rationality."""
    written_slip: float = 1.0
    """The same for a push that was written down, and not felt."""
    inexact: float = 0.12
    """The error of the wish itself, over its size: no hand is so sure as to undo that."""
    small: float = 0.03
    """A smaller wish [rad] is no more exact than one of this size."""
    lag: float = 0.15
    """The further error along the arm's way, over the size of a push that can have lagged."""
    blur: float = 0.15
    """How far a push that only holds the arm back strays, in each joint, over its size."""
    window: float = 1.8
    """They aim at the nearest point of their path that is within this time of the arm's [s]."""
    climb: float = 2.7
    """How steeply their path leaves the plan, over a parabola through the wish."""
    timing: float = 0.25
    """How much the way to that point adds to the error, as a wish of its length would."""
    firm: float = 3500.0
    """The stiffness of hands that get their way [N/m]."""
    spent: float = 1500.0
    """The same for hands that do not [N/m]."""
    at_the_hand: float = 0.25
    """The chance that they hold one point of the tool, and so cannot turn it."""
    completes: float = 0.7
    """The chance that a typical person goes as far as they mean to."""
    easing: float = 3.5
    """What easing off before letting go adds to the log odds of that."""
    share: float = 0.75
    """Such a push's displacement over their wish."""
    mean_share: float = 0.45
    """Its mean deflection over what was left of their wish."""
    share_spread: float = 0.3
    """The standard deviation of the log of either, from push to push."""
    firmness: float = 0.15
    """The same, from person to person."""
    overshoots: float = 0.15
    """The odds that any other push goes beyond the wish, against falling short of it."""

    # Mending features.
    aim: float = 0.25
    """The error of the force in each direction, over its size."""
    drift: float = 0.5
    """The further error along the arm's way."""
    twist: float = 0.2
    """The lever by which a twist of the tool is compared with a force [m]."""
    notable: float = 0.15
    """A saving of this cost is noticed half of the time."""
    worst_first: float = 0.25
    """How much a larger saving that they leave counts against the one that they go for."""
    pairs: float = 0.8
    """The odds of mending two features at once, against one of them."""
    urge: float = 0.45
    """The odds that they mend a feature further than they need, against less far."""

    # How long it lasts. All are log-normal.
    seconds: float = 1.7
    """The median of a push that is meant [s]."""
    seconds_spread: float = 0.55
    """The standard deviation of its log, from push to push and again from person to person."""
    accident_seconds: float = 0.6
    """The median of an accident [s]."""
    accident_spread: float = 0.6
    """The standard deviation of its log."""
    accidents: float = 2.0
    """How many there are for each push that is about an unknown feature."""

    def likelihood(self, push: Push) -> Evidence:
        """Override it to score pushes in your own way."""
        return PushLikelihood(push, self)


class PushLikelihood:
    """Evidence from one push.

    Attributes:
        accident: The chance that it was one, if no feature explains it.
    """

    kinds = ("correction", *HABITS)

    def __init__(self, push: Push, model: PushModel) -> None:
        self._model, self._push = model, push
        self._made: _Ways | None = None
        self._grasp = grasp = HandContact(push, model)
        self.accident = self.log_unexplained = 0.0
        if push.seconds and not push.about:  # Nobody explains an accident.
            meant = _log_normal(log(push.seconds / model.seconds), sqrt(2) * model.seconds_spread)
            slip = _log_normal(log(push.seconds / model.accident_seconds), model.accident_spread)
            slip += log(model.accidents * (1 + grasp.held_back) / 2)
            self.log_unexplained = float(np.logaddexp(meant, slip))
            self.accident = float(1 - np.exp(meant - self.log_unexplained))

    def _ways(self) -> _Ways:
        push, model, grasp, bent = self._push, self._model, self._grasp, self._push.deformation
        wish, torque = (
            Wish(push.task, bent, push.displacement, push.wall),
            grasp.stiffness * push.deflection,
        )
        return (
            wish,
            Steering(push, model, grasp, wish),
            Mending(push, model, grasp, wish.slopes),
            Leading(push, model.leading) if push.moments else None,
            HoldingBack(push.task, bent.plan, bent.at, torque, push.rate),
        )

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        # Made late, since the published learners never score a push. Before Python 3.12,
        # `cached_property` would make this thread wait for a search in another.
        wish_for, steering, mending, leading, holding = self._made = self._made or self._ways()
        model, push, columns = self._model, self._push, as_columns(self._push.task, weights)
        scores = np.log(single(np.array([rationality[habit] for habit in HABITS])))
        firmness, care, focus, foresight, tempo, _ = scores
        habits = Habits(
            single(rationality["correction"]) + model.least_rationality,
            model.firmness * firmness,
            tilted(model.completes, model.habit * care + model.easing * push.eased),
        )
        wish, give = wish_for(columns)
        steered = steering.odds(wish, give, habits)
        if leading:
            wits = np.log(habits.beta / (RATIONALITY + model.least_rationality))
            led = leading.odds(weights, wits, model.habit * care, firmness)
            leads = model.leads if push.task.arm.profile.compliance.yields else model.leads_stiff
            steered += tilted(leads, model.habit * foresight) * (led - steered)
        mended = mending.odds(columns, wish)
        odds = steered + tilted(model.for_features, model.habit * focus) * (mended - steered)
        score = np.log(np.maximum(odds + holding.odds(columns), 1e-30))
        if push.seconds and not push.about:
            off = log(model.seconds / push.seconds) + model.seconds_spread * tempo
            score += _log_normal(off, model.seconds_spread)
        return np.asarray(score, dtype=float)

    def constraints(self) -> Array:
        """The push beats no push. No real one beats every other, as equation 4 would have it."""
        push = self._push
        before, after = (push.task.costs(push.deformation(s * push.displacement)) for s in (0, 1))
        return np.asarray(before - after)[None]


def accident_chance(evidence: Evidence) -> float:
    """That it is of a push that was an accident, if no feature explains it."""
    inner = evidence.inner if isinstance(evidence, Reindexed) else evidence
    return inner.accident if isinstance(inner, PushLikelihood) else 0.0


def _log_normal(x: Array | float, spread: float) -> Array:
    """But for a constant, which all lengths share."""
    return np.asarray(-0.5 * (x / spread) ** 2 - log(spread))
