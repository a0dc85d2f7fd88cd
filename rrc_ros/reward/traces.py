"""A feature from traces, along which a person led the arm from where it is best to worst.

Every family of shapes is fitted, so that the feature rises along each trace from 0 to its peak.
The likeliest family wins, which is the simplest that does so. A sum of Gaussians, which can take
any shape, is used only where it clearly predicts a trace that it has not seen better than they do.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout
from rrc_ros.reward.candidates import free_name
from rrc_ros.reward.features import Feature, Region, Traced
from rrc_ros.reward.meaning import Meaning, meaning_of
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.shapes import Family, families
from rrc_ros.reward.task import Task

ENOUGH = 5
"""Traces that the arm asks for."""
MAX_TRACES, MAX_NAME = 25, 40
UNNAMED = "shape"

_POINTS = 12  # Of each trace, evenly spaced along it.
_RISE = np.linspace(0, 1, _POINTS)
_SHORTEST = 0.1  # [rad]
# How far a feature may stray from an even rise, at the ends and between; and how far it may fall.
_AT_ENDS, _BETWEEN, _FALL = 0.12, 0.35, 0.05
_ERRORS = np.pad(np.full(_POINTS - 2, _BETWEEN), 1, constant_values=_AT_ENDS)
_ASTRAY = 6.0  # A trace with a larger sum of squared errors counts less and less.
_ALONG = 3.0  # Added for a trace that runs along what is worst, as about one in five does.
_ANYWHERE = 4000  # Configurations.
_ONE_PLACE = 0.07  # The share of an arm's workspace that a region's centre may lie in.
_AT_OBJECT = 0.05  # A trace that ends so near it [m] was led to the object.
_EITHER = np.array([1, -1])
_FINALISTS = 6
_CLEARLY = 0.7  # The share of the best family's misfit that the sum of Gaussians must get below.
_PEAK = 3.0


@dataclass(frozen=True, eq=False)
class Trace:
    """The arm at even steps along one trace, among the objects of that moment."""

    poses: Poses
    layout: Layout

    @classmethod
    def of(cls, arm: Arm, path: Trajectory, layout: Layout) -> Trace:
        """Pauses and pace say nothing, so steps are measured in the joints."""
        if not isinstance(path, Trajectory) or path.positions.shape[1] != arm.dof:
            raise InputError(f"A trace must be a `Trajectory` of the arm's {arm.dof} joints.")
        way = np.where(arm.continuous, np.unwrap(path.positions, axis=0), path.positions)
        way = way[:: 1 + len(way) // 100]  # Or a sensor's noise would add up to a length.
        if ((way < arm.lower - 0.2) | (way > arm.upper + 0.2))[:, ~arm.continuous].any():
            raise InputError("A trace takes a joint beyond its limits; give angles in radians.")
        if np.ptp(way, axis=0).max() < _SHORTEST:
            raise InputError("A trace barely moves; lead the arm from where it is best to worst.")
        length = np.append(0, np.cumsum(np.linalg.norm(np.diff(way, axis=0), axis=1)))
        even = [np.interp(_RISE * length[-1], length, angles) for angles in way.T]
        return cls(arm.poses(np.column_stack(even)), layout)


def traced(
    shown: Feedback[Trajectory], task: Task, earlier: Sequence[Feedback[Trajectory]]
) -> Feedback[Trajectory]:
    """`shown` with its `meaning`: the feature of its name, from its traces and `earlier` ones."""
    name = " ".join(shown.text.split()) or free_name(UNNAMED, task.names)
    if name in task.names and not task.scene.features[name].learned:
        raise InputError(f"The scene has a feature {name} already; choose another name.")
    if len(name) > MAX_NAME or not shown.paths:
        raise InputError(f"Give at least one trace, and a name of up to {MAX_NAME} characters.")
    traces: list[Trace] = []
    for each in (*earlier, shown := replace(shown, text=name)):
        if each.kind == "trace" and each.text == name:
            layout = Scene.from_json(each.scene).layout
            traces += [Trace.of(task.arm, path, layout) for path in each.paths[: MAX_TRACES + 1]]
        elif name in meaning_of(each).features and each.kind == "feature":
            traces = []  # It was rejected.
    # Someone who takes the trouble to show a feature cares about it.
    entry = FeatureEntry.of(fit_traces(traces), learned=True, prior=WeightPrior(zero=0))
    return replace(shown, meaning=Meaning(features={name: entry}).to_json())


def fit_traces(traces: Sequence[Trace]) -> Feature:
    """The feature that best rises along the `traces`."""
    if not 0 < len(traces) <= MAX_TRACES:
        raise InputError(f"A feature takes from 1 to {MAX_TRACES} traces; {ENOUGH} are enough.")
    always = {
        name: thing
        for name, thing in traces[-1].layout.objects.items()
        if all(name in each.layout.objects for each in traces)
    }
    layout = traces[-1].layout.model_copy(update={"objects": always})
    worst = np.array([each.poses.tool_position[-1] for each in traces])
    tried = list(families(layout, worst, [worst.mean(axis=0)]))
    # A place that is taken from the traces themselves has had its luck already.
    tried = [replace(f, chance=f.chance * _ONE_PLACE) if f.name == "area" else f for f in tried]
    # Regions are too far from linear to be judged before they are fitted.
    tried.sort(key=lambda each: _cost(each, traces, np.zeros(each.size)))
    kept = [f for k, f in enumerate(tried) if k < _FINALISTS or f.name not in ("tool", "elbow")]
    fits = (_fitted(each, traces) for each in kept)
    _, feature = min(fits, key=lambda fit: np.inf if _unvisited(fit[1], traces) else fit[0])
    misfit = float((_misfit(_values(feature, traces)) ** 2).sum())
    if len(traces) >= 3:
        forms = [
            Traced(knots=((0,) * 9,), heights=(0,), reach=reach, turn=turn, object=name)
            for name in (None, getattr(feature, "object", None))
            for reach, turn in ((0.12, 50), (0.25, 50), (50, 1.0), (0.35, 1.5))
        ]
        unseen, form = min(((_unseen(each, traces), each) for each in forms), key=lambda f: f[0])
        if unseen < _CLEARLY * misfit:
            return _through(form, traces)
    return feature


def _crest(feature: Feature) -> Feature:
    """A gap without its dip. A trace ends at the worst place near it, however bad that is."""
    return feature.model_copy(update={"midway": 1.0}) if isinstance(feature, Region) else feature


def _values(feature: Feature, traces: Sequence[Trace]) -> Array:
    feature = _crest(feature)
    return np.array([feature.value(each.poses, each.layout) for each in traces])


def _levels(values: Array, of: Array) -> Array:
    """`of`, from 0 at the best start to 1 at the usual end of `values` (traces, points)."""
    low, high = values[:, 0].min(), values[:, -1].mean()
    return np.asarray((of - low) / max(high - low, 1e-3))


def _misfit(values: Array) -> Array:
    """Of `values` (traces, points), in whatever unit and from whatever zero; in deviations."""
    level = _levels(values, values)
    rising = np.hstack([(level - _RISE) / _ERRORS, np.minimum(np.diff(level), 0) / _FALL])
    squares = (rising**2).sum(axis=1, keepdims=True) + 1e-12
    along = _ALONG + (((level - 1) / _ERRORS) ** 2).sum(axis=1, keepdims=True)
    # One trace that fits nothing, as when the person slipped, must not decide the shape.
    counted = _ASTRAY * np.log1p(np.minimum(squares, along) / _ASTRAY)
    return np.asarray(rising * np.sqrt(counted / squares)).ravel()


def _errors(z: Array, family: Family, traces: Sequence[Trace]) -> Array:
    return np.append(_misfit(_values(family.member(z), traces)), z)


def _cost(family: Family, traces: Sequence[Trace], z: Array) -> float:
    """Twice the negative log of the member's chance."""
    return float((_errors(z, family, traces) ** 2).sum() - 2 * np.log(family.chance))


def _fitted(family: Family, traces: Sequence[Trace]) -> tuple[float, Feature]:
    """Twice the negative log of the family's chance, by Laplace's method; and its best member."""
    z, luck = np.zeros(family.size), 0.0
    if family.size:
        # SciPy's differences are relative, so zero must be far from it.
        fit = least_squares(
            lambda x: _errors(x - 10, family, traces),
            z + 10,
            diff_step=2e-3,
            max_nfev=20,
            ftol=1e-3,
        )
        z, luck = fit.x - 10, np.linalg.slogdet(fit.jac.T @ fit.jac)[1]
    feature = family.member(z)
    return _cost(family, traces, z) + luck + _vagueness(feature, traces), feature


def _unvisited(feature: Feature, traces: Sequence[Trace]) -> bool:
    """Whether it is a gap that no trace ends in, since all end at the same one of its objects."""
    if not (isinstance(feature, Region) and feature.to):
        return False
    inside = []
    for each in traces:
        centre, axes, half = feature.place(each.layout)
        inside.append(half + (each.poses.tool_position[-1] - centre) @ axes[:, 0] * _EITHER)
    return bool(np.max(inside, axis=0).min() < _AT_OBJECT)


def _vagueness(feature: Feature, traces: Sequence[Trace]) -> float:
    """A feature that is worst in many places makes it unlikely that a trace ended just there."""
    last = traces[-1]
    shape = _ANYWHERE, last.poses.q.shape[1]
    anywhere = last.poses.chain.poses(np.random.default_rng(0).uniform(-np.pi, np.pi, shape))
    level = _levels(_values(feature, traces), _crest(feature).value(anywhere, last.layout))
    return float(2 * len(traces) * np.log(np.mean(level.clip(0, 1) ** 3) + 2 / _ANYWHERE))


def _through(form: Traced, traces: Sequence[Trace]) -> Traced:
    """Ridge regression to an even rise, with a knot at four points of each trace."""
    points = np.array([form.coordinates(each.poses, each.layout) for each in traces])
    knots = points[:, np.linspace(0, _POINTS - 1, 4).astype(int)].reshape(-1, 9).round(4)
    form = form.model_copy(update={"knots": tuple(map(tuple, knots.tolist()))})
    rows = form.bases(points.reshape(-1, 9)) / np.tile(_ERRORS, len(traces))[:, None]
    prior = form.bases(knots) + 0.01 * np.eye(len(knots))
    heights = np.linalg.solve(rows.T @ rows + prior, rows.T @ np.tile(_RISE / _ERRORS, len(traces)))
    return form.model_copy(update={"heights": tuple((_PEAK * heights).round(4).tolist())})


def _unseen(form: Traced, traces: Sequence[Trace]) -> float:
    """The misfit of each trace, to what the others teach."""
    values = [
        _through(form, [other for other in traces if other is not each]).value(
            each.poses, each.layout
        )
        for each in traces
    ]
    return float((_misfit(np.array(values)) ** 2).sum())
