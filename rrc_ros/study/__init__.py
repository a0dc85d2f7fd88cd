"""Whole studies: a file that states one, its simulated cases, and a participant's session."""
