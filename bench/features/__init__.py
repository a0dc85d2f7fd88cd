"""Features that nobody wrote down. The method is in docs/benchmarks/features.md."""

import numpy as np

from bench.features.lessons import falsely_added, outcome, regret_if_listed
from bench.features.traces import SETS, correlations


def run(cases: int = 30, draws: int = 10, first_seed: int = 2000) -> dict[str, float]:
    """Learn missing features from simulated pushes, and from real traces."""
    figures = {}
    if seeds := range(first_seed, first_seed + cases):
        ours, fixed = (
            np.array([outcome(seed, grows) for seed in seeds]) for grows in (True, False)
        )
        figures = {
            "missing_regret_ratio": ours[:, 0].sum() / fixed[:, 0].sum(),
            "missing_regret_ratio_moved": ours[:, 1].sum() / fixed[:, 1].sum(),
            "missing_regret_ratio_if_listed": sum(map(regret_if_listed, seeds)) / fixed[:, 0].sum(),
            "wrongly_blamed": ours[:, 2].mean(),
            "wrongly_blamed_if_fixed": fixed[:, 2].mean(),
            "added": ours[:, 3].mean(),
            "falsely_added": np.mean([falsely_added(seed) for seed in seeds]),
        }
    if draws:
        means = {name: np.mean([*correlations(name, draws)], axis=0) for name in SETS}
        rising = np.mean([*correlations(SETS[-1], draws, rising=True)], axis=0)
        means[f"{SETS[-1]}_rising"] = rising
        figures["trace_correlation_worst"] = min(means[name][0] for name in SETS)
        for name, (on_traces, anywhere) in means.items():
            figures |= {f"trace_{name}": on_traces, f"trace_{name}_anywhere": anywhere}
    return figures
