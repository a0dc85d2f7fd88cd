"""The Boltzmann rule as the least committed way to fall short of the best by epsilon."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError


def epsilon_for(rewards: Array, beta: float) -> float:
    """The mean shortfall from the best of `rewards`, shape (options,), at this rationality."""
    return float(rewards.max() - softmax(beta * rewards) @ rewards)


def beta_for(rewards: Array, epsilon: float) -> float:
    """The rationality [1/reward] whose mean shortfall is `epsilon`."""
    span = float(np.ptp(rewards))
    if not 0 < epsilon < span:
        raise InputError(f"Epsilon must lie strictly between 0 and the rewards' range, {span:g}.")
    bound = 1 / span
    while not epsilon_for(rewards, bound) < epsilon < epsilon_for(rewards, -bound):
        bound *= 2
    return float(brentq(lambda beta: epsilon_for(rewards, beta) - epsilon, -bound, bound))
