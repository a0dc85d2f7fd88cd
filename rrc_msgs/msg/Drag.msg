# A hand that pulls a point of the simulated arm toward a target. Repeat it, or it lets go.

std_msgs/Header header
int32 body                  # Everything that this joint is the last to move, from 0.
geometry_msgs/Point point   # In that body's frame [m].
geometry_msgs/Point target  # In the base frame [m].
bool active
