# The scene in force.

std_msgs/Header header
string json     # With the keys of a scene's YAML file.
int64 revision  # Rises with every change.
string session  # Names one run of the graph, so that a restarted learner knows to carry on.
