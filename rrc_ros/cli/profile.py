"""`rrc profile`: see and withdraw what a person has taught."""

from typing import Annotated

import typer
from rich.table import Table

from rrc_ros.cli.options import JsonOption, print_json, printable, terminal
from rrc_ros.errors import InputError
from rrc_ros.teaching.profiles import Profile, profile_folder, profile_names

app = typer.Typer(help="List, undo or reset the feedback kept for a person.", no_args_is_help=True)

_NAME = "A profile's name, or its file."


@app.command("list")
def list_(
    name: Annotated[str | None, typer.Argument(help=_NAME)] = None, as_json: JsonOption = False
) -> None:
    """Show a profile's feedback, oldest first. With no name, show the profiles."""
    if name is None:
        names = profile_names()
        if as_json:
            print_json({"profiles": names})
        else:
            terminal().print(printable("\n".join(names) or f"{profile_folder()} has no profiles."))
        return
    rows = [
        {"id": each.id, "given": given, "kind": each.kind, "source": each.source, "text": each.text}
        for each, given, *_ in Profile(name).entries()
    ]
    if as_json:
        print_json({"feedback": rows})
        return
    table = Table(box=None, caption=None if rows else "It holds no feedback.")
    for heading in ("id", "given (UTC)", "kind", "source", "text"):
        table.add_column(heading, no_wrap=heading == "id")
    for row in rows:
        table.add_row(*map(printable, row.values()))
    terminal().print(table)


@app.command()
def undo(
    name: Annotated[str, typer.Argument(help=_NAME)],
    feedback_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="From `list`; by default the latest.")
    ] = None,
) -> None:
    """Withdraw one piece of feedback. A running learner hears of it when it next starts."""
    profile = Profile(name)
    if feedback_id is None:
        if not (feedback := profile.feedback()):
            raise InputError(f"The profile {profile.name} holds no feedback.")
        feedback_id = feedback[-1].id
    profile.undo(feedback_id)
    terminal().print(printable(f"Withdrew {feedback_id} from {profile.name}."))


@app.command()
def reset(name: Annotated[str, typer.Argument(help=_NAME)]) -> None:
    """Withdraw all of a profile's feedback."""
    profile = Profile(name)
    withdrawn = f"Withdrew all feedback from {profile.name} ({profile.reset()} in all)."
    terminal().print(printable(withdrawn))
