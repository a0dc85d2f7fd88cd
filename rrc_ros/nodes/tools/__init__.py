"""Nodes that live inside a command, such as `rrc check` and `rrc demo`."""
