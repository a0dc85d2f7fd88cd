"""Detection and calibration on real arms' torques."""

from rich.table import Table

from bench.data import shared
from bench.detection import calibration, pushes
from rrc_ros.cli.options import terminal


def run() -> dict[str, float]:
    """Find labelled pushes beside a fixed threshold, and calibrate on data kept apart."""
    data = shared() / "data"
    scores = {"rrc": pushes.ours(data)} | pushes.rivals(data)
    table = Table("", "found", "median delay [ms]", "false", "in free motion", box=None)
    figures = {}
    for name, score in scores.items():
        table.add_row(
            name + (f" ({score.threshold:g} N m)" if score.threshold else ""),
            f"{score.found} of {score.labelled}",
            f"{score.median_delay_ms:.0f}",
            str(score.false_events),
            str(score.free_motion_events),
        )
        prefix = "" if name == "rrc" else f"{name}_"
        figures |= {
            f"{prefix}recall": score.found / score.labelled,
            f"{prefix}median_delay_ms": score.median_delay_ms,
            f"{prefix}false_events": score.false_events,
            f"{prefix}free_motion_events": score.free_motion_events,
        }
    terminal(True).print(table)
    figures["cpu_per_sample_us"] = pushes.cost(data)
    for arm in (calibration.panda, calibration.gen3, calibration.med7, calibration.jaco):
        figures |= arm(data)
    return figures
