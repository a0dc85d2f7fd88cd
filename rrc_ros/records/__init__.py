"""Bags, logs, saved feedback and reports."""
