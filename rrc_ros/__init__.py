"""Learn what a person wants from how they push, stop and advise a robot arm."""
