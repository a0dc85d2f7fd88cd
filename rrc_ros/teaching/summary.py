"""What a learner has learned, as a table and as a figure."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
import pyarrow
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rrc_ros.teaching.lesson import Estimate, Update

COLOR = "#1f6fb2"


def table(untaught: Estimate, updates: Sequence[Update]) -> pyarrow.Table:
    """One row for each feature, before any feedback and after each piece."""
    steps = [("", 1.0, "", untaught)]
    steps += [(u.feedback.kind, u.confidence, u.sentence, u.estimate) for u in updates]
    return pyarrow.Table.from_pylist(
        [
            {"step": step, "kind": kind, "feature": name}
            | {key: float(getattr(estimate, key)[k]) for key in ("mean", "low", "high")}
            | {"confidence": confidence, "sentence": sentence}
            for step, (kind, confidence, sentence, estimate) in enumerate(steps)
            for k, name in enumerate(estimate.names)
        ]
    )


def draw_weights(
    axes: Sequence[Any], times: Sequence[float], estimates: Sequence[Estimate]
) -> None:
    """Each weight with its interval in one of the `axes`, from each of the `times` on."""
    for k, (name, plot) in enumerate(zip(estimates[0].names, axes, strict=True)):
        low, mean, high = np.array([(e.low[k], e.mean[k], e.high[k]) for e in estimates]).T
        plot.fill_between(times, low, high, step="post", color=COLOR, alpha=0.18, lw=0)
        plot.step(times, mean, where="post", color=COLOR)
        title = f"Weight of {name}".encode(errors="backslashreplace").decode()
        plot.set_title(title, loc="left", parse_math=False)


def figure(untaught: Estimate, updates: Sequence[Update]) -> Figure:
    """Each weight and its 90% interval, against the pieces of feedback."""
    estimates = [untaught, *(update.estimate for update in updates)]
    drawn = _InlineFigure((7, 0.6 + 1.2 * len(untaught.names)), layout="constrained")
    axes = list(drawn.subplots(len(untaught.names), sharex=True, squeeze=False)[:, 0])
    draw_weights(
        axes, [step - 0.5 for step in range(len(estimates) + 1)], estimates + estimates[-1:]
    )
    axes[-1].set_xlabel("pieces of feedback")
    axes[-1].xaxis.set_major_locator(MaxNLocator(integer=True))
    return drawn


class _InlineFigure(Figure):
    """A notebook shows it, even if pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := BytesIO(), format="png")
        return image.getvalue()
