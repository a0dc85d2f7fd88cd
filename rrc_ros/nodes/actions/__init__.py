"""The actions that the executor offers."""
