# One move of the arm. Angles are in the order of the robot's profile.

float64[] start   # [rad]
float64[] end     # [rad]
float64 duration  # [s]
bool teaches      # Whether pushes and stops on the way are learned from.
int64 id          # Differs from one move to the next.
bool proportional    # Its detours are in proportion to its length.
bool line            # The tool goes in a straight line.
float64[] reference  # A path to follow, or none: rows of the time, positions and velocities.
