# News of one touch or stop. Times are on the joint states' clock [s].
# An id begins with an onset and ends with one release. The release has the final kind.

string id
string kind    # correction, off, contact (an object or a load) or fault
string phase   # onset, ongoing, fading (no longer felt) or release
string reason

float64 start      # When the touch or stop began.
float64 detected   # When its latest onset was raised.
float64 end        # The last moment that this news covers.
float64 peak_time

# What is applied to the arm, in the order of the robot's profile [N m].
float64[] torque   # At end.
float64[] mean_torque
float64[] peak_torque

# [rad]
float64[] start_position
float64[] peak_position
float64[] position  # At end.
