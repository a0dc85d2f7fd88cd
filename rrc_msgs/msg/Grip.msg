# A hand that takes hold of the simulated arm and moves toward a target.

int32 body                  # Everything that this joint is the last to move, from 0.
geometry_msgs/Point point   # In that body's frame [m].
geometry_msgs/Point target  # In the base frame [m].
float64 max_force           # [N]
float64 speed               # Of the hand [m/s].
