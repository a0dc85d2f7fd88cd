# News of one push or stop. Times are on the joint states' clock [s].
# An id begins with an onset and ends with one release. Its kind may worsen in between.

string id
string kind    # correction, off or fault
string phase   # onset, ongoing or release
string reason

float64 start      # When the touch or stop began.
float64 detected   # When the onset of this kind was raised.
float64 end        # The last moment that this news covers.
float64 peak_time

# What the person applies, in the order of the robot's profile [N m].
float64[] torque   # At end.
float64[] mean_torque
float64[] peak_torque

# [rad]
float64[] start_position
float64[] peak_position
float64[] position  # At end.
