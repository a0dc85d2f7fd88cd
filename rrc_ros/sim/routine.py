"""When a simulated lesson ends, with or without ROS."""

RUNS = 3
"""How often it repeats the task, at most. A run that the person leaves alone is the last."""

PATIENCE = 10.0
"""A run that takes this many times the task's duration is stuck."""

MAX_FAULTS = 5
"""How often the arm is resumed after a fault, as an operator would, before the lesson fails."""
