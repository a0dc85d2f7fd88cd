"""Solids, layouts, and the distances between them and the arm."""
