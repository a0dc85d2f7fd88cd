"""A reading of a gridworld, for a terminal and as JSON."""

from collections.abc import Mapping
from typing import Any

from rich.columns import Columns
from rich.console import Console
from rich.table import Column, Table

from rrc_ros.arrays import Array
from rrc_ros.grid.conflict import Conflict, Side
from rrc_ros.grid.impact import deviation, reachability
from rrc_ros.grid.joined_reward import JoinedReward
from rrc_ros.grid.story import draw, tell


def report(
    out: Console, reading: JoinedReward, preferred: Side | None, posterior: bool, baselines: bool
) -> dict[str, Any]:
    """Print the rewards, the behaviours, the returns and any conflict, and return the figures."""
    case, conflict = reading.case, reading.conflict
    weights = {"specified": case.specified, "inferred": reading.inferred, "true": case.true}
    rewards = {"specified": case.specified, "with inferred": reading.reward}
    if posterior or preferred:
        belief = reading.belief(preferred)
        high, low = reading.centre - belief.interval()
        weights |= {"mean": reading.centre - belief.mean, "low": low, "high": high}
        if preferred:
            rewards["answered"] = case.specified - belief.mean
    policies = {name: case.policy(reward) for name, reward in rewards.items()}
    for penalty in (deviation, reachability) if baselines else ():
        policies[penalty.__name__] = case.policy(case.specified, penalty(case))
    returns = {name: case.true_return(policy) for name, policy in policies.items()}
    returns["best"] = case.best_return

    out.print(weights_table(case.mdp.names, weights), _behaviours(reading, rewards))
    out.print("True return: " + ", ".join(f"{name} {x:.4g}" for name, x in returns.items()) + ".")
    if conflict and not preferred:
        _offer(out, conflict)
    return {
        "features": case.mdp.names,
        **{name: column.tolist() for name, column in weights.items()},
        "true_return": returns["answered" if preferred else "with inferred"],
        "best_return": returns["best"],
        "returns": returns,
        "conflict": conflict and conflict.differences,
    }


def weights_table(names: tuple[str, ...], columns: Mapping[str, Array]) -> Table:
    """A row for each feature."""
    table = Table("feature", *(Column(title, justify="right") for title in columns), box=None)
    for k, name in enumerate(names):
        table.add_row(name, *(f"{round(column[k], 3) + 0:.3f}" for column in columns.values()))
    return table


def _behaviours(reading: JoinedReward, rewards: Mapping[str, Array]) -> Columns:
    """The person's likely past, and what the robot does under each of `rewards`."""
    case = reading.case
    paths = {"the likely past": reading.rlsp.likely_past(reading.inferred)}
    for name, reward in rewards.items():
        paths[f"robot: {name}"] = case.mdp.likely_path(case.present, case.policy(reward))
    panels = [f"\n{title}\n{draw(case, path)}\n{tell(case, path)}" for title, path in paths.items()]
    return Columns(panels, padding=(0, 4))


def _offer(out: Console, conflict: Conflict) -> None:
    out.print("\nThe two rewards disagree. Over its run, the robot collects:")
    for name, (told, inferred) in conflict.differences.items():
        out.print(f"  {name}: {told:.3g} as specified, {inferred:.3g} as inferred")
    out.print(
        f"Heeding the past gives up {round(conflict.price, 2) + 0:g} of the specified reward."
    )
    out.print("Which do you want? Answer with --prefer specified or --prefer inferred.")
