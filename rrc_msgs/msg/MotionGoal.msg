# One move of the arm. Angles are in the order of the robot's profile.

float64[] start   # [rad]
float64[] end     # [rad]
float64 duration  # [s]
bool teaches      # Whether pushes and stops on the way are learned from.
int64 id          # Differs from one move to the next.
