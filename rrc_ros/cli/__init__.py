"""The `rrc` command."""
