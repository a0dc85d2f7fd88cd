"""The loop that joins detector, belief, planner and executor."""
