# The detector's sign of life, with the arm's newest state. The executor moves only on a fresh one.
# Arrays are in the order of the robot's profile, and empty until the driver has been heard.

std_msgs/Header header  # Now, on the joint states' clock.
float64 sampled         # The stamp of the sample below [s].
float64[] position      # [rad]
float64[] velocity      # [rad/s]
float64[] torque        # What the touch applies; zeros unless touching [N m].
bool touching
string trouble          # Why the arm must not move. Empty if all is well.
string cause            # What the touch must be taken for: person, object or load.
float64[] load          # What the changes of load apply [N m].
