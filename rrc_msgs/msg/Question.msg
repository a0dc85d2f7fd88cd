# The question with the most information for the person's effort.
# Its answer is Feedback of the same kind about the same trajectories.

string kind
string prompt
float64 information  # The expected gain [nat].
float64 effort       # What answering costs the person [s].
trajectory_msgs/JointTrajectory plan     # The one to judge, for kinds that judge one.
trajectory_msgs/JointTrajectory[] paths  # The two of a comparison.
