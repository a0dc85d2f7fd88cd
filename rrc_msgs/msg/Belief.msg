# What the learner believes now.

std_msgs/Header header
int64 revision        # Rises with every message, across restarts too.
Estimate estimate     # The planner uses its mean.
Estimate prior
bool provisional      # It includes a push that has not ended.
string feedback_id    # The feedback that caused this message, if any did.
uint32 count          # How many pieces of feedback it holds.
float64[] samples     # A few draws of the weights, one after another.

string rule
int64 seed
string profile        # Empty if feedback is kept under no name.
bool frozen           # Feedback is reported but teaches nothing.

# For the rule that bends the plan and learns no weights: the path to follow.
trajectory_msgs/JointTrajectory path
