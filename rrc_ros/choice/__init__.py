"""Reward-rational choice: feedback types, the belief and queries, over feature vectors alone."""
