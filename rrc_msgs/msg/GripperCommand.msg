# For the simulated gripper, what a goal of the standard gripper action is for a real one.

int64 id
float64 position  # Of the gripper's leading joint [m or rad].
float64 force     # [N]
