"""Runs, offline inference, tables and reports."""
