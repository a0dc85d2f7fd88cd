# The start or end of one trial of a study.

std_msgs/Header header  # On the joint states' clock.
string participant
string condition
string trial
bool active
