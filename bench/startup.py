"""The processor time of short commands, counted in imports of NumPy."""

import resource
import subprocess
import sys

import numpy as np

_COMMANDS = {
    "numpy": ["-c", "import numpy"],
    "help": ["-m", "rrc_ros", "--help"],
    "plan": ["-m", "rrc_ros", "plan", "--json"],
}


def run(repeats: int = 15) -> dict[str, float]:
    """Run `rrc --help`, `rrc plan` and an import of NumPy in turn, each in a process of its own."""
    seconds = [list(map(_seconds, _COMMANDS.values())) for _ in range(repeats)]
    numpy, listing, plan = np.median(seconds, axis=0)
    return {"help_over_numpy": listing / numpy, "plan_over_numpy": plan / numpy, "plan_s": plan}


def _seconds(arguments: list[str]) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    return spent() - before
