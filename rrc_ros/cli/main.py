"""The `rrc` command. It imports next to nothing until Ctrl-C is taken care of."""

import sys
from importlib import import_module

from rrc_ros.cli._process import interruptible, loading

SUBCOMMANDS = {
    "calibrate": "A better profile from runs in which nobody touches the arm.",
    "check": "Test a running driver before anything moves.",
    "console": "The browser page, for a graph that is already running.",
    "demo": "The whole ROS graph in real time, with a simulated arm.",
    "detect": "The pushes and stops in a recording.",
    "feature": "Learn a feature from traces, and write learned features into a scene file.",
    "figure": "What each type of feedback says, on a gridworld.",
    "infer": "What recordings teach, with no ROS.",
    "past": "What the state of the world says about what a person wants.",
    "plan": "One plan for given weights.",
    "profile": "See and withdraw what a person has taught.",
    "simulate": "The demo's lesson with no ROS, as fast as it can run.",
    "study": "Every case of a study's file in simulation, or one real participant's session.",
}
"""Each is a module of this package, which is imported only when it is run."""


def main() -> None:
    """The entry point of `rrc`."""
    with interruptible():
        with loading():
            from rrc_ros.cli._app import command_group, execute

            app = command_group("Teach a robot arm by pushing, stopping and advising it.")
            for name, summary in SUBCOMMANDS.items():
                if [name] != sys.argv[1:2]:
                    app.command(name, help=summary)(lambda: None)
                elif hasattr(module := import_module(f"rrc_ros.cli.{name}"), "app"):
                    app.add_typer(module.app, name=name)
                else:
                    app.command(name)(getattr(module, name))
        execute(app, "rrc")
