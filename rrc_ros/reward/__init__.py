"""Scenes, features, and the groundings of feedback on an arm."""
