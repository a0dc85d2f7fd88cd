# Where a plan must begin and end. The id changes when plans made earlier are no longer of use.

int64 id            # Zero if no plan is wanted.
float64 at          # On the task's clock [s].
float64[] position  # [rad]
float64[] velocity  # [rad/s, on the task's clock]
MotionGoal goal
