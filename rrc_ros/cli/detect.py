"""`rrc detect`: the pushes and stops in a recording."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from rrc_ros.cli._process import loading
from rrc_ros.cli.options import JsonOption, print_json, printable, terminal

if TYPE_CHECKING:
    from rrc_ros.contact.events import Event


def detect(
    file: Annotated[Path, typer.Argument(help="A CSV log or a bag.")],
    robot: Annotated[
        str | None,
        typer.Option(help="A shipped robot or a YAML profile. By default the bag's, or panda."),
    ] = None,
    payload: Annotated[
        float | None, typer.Option(help="Replaces the tool's mass.", metavar="KG")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="Of the joint states, among several.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the pushes, stops, contacts and faults in a recording, from its joint torques."""
    with loading():
        from rrc_ros.arm.model import load_arm
        from rrc_ros.bags.recorded import recorded_arm
        from rrc_ros.bags.recording import Recording
        from rrc_ros.contact.detector import Detector
        from rrc_ros.contact.dynamics import with_payload
        from rrc_ros.contact.events import Event

    arm = load_arm(robot) if robot else recorded_arm(file) or load_arm("panda")
    if payload is not None:
        arm = with_payload(arm, payload)
    recording = Recording(file, arm, topic)
    felt = recording.felt(Detector(arm))
    events = [item for item in felt if isinstance(item, Event) and item.phase == "release"]
    for note in recording.notes:
        terminal(as_json).print(printable(note))
    if as_json:
        print_json({"events": [_as_json(event) for event in events]})
    else:
        terminal().print(_table(events) if events else "No push, stop, contact or fault.")


def _as_json(event: Event) -> dict[str, object]:
    fields = ("kind", "start", "detected", "end", "reason")
    return {name: getattr(event, name) for name in fields} | {
        "mean_torque": event.mean_torque.tolist(),
        "peak_torque": event.peak_torque.tolist(),
    }


def _table(events: list[Event]) -> Table:
    table = Table("kind", "start [s]", "detected [s]", "end [s]", "peak [N m]", "why", box=None)
    for event in events:
        times = (f"{time:.3f}" for time in (event.start, event.detected, event.end))
        peak = (event.peak_torque @ event.peak_torque) ** 0.5
        table.add_row(event.kind, *times, f"{peak:.1f}", printable(event.reason))
    return table
