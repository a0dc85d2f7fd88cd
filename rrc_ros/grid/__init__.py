"""Finite MDPs, gridworlds, their groundings, and RLSP."""
