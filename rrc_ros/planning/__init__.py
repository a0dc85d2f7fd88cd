"""The trajectory optimizer and the command guard."""
