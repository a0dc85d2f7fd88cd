# The planner's answer to the executor's request, or to new weights.

std_msgs/Header header
int64 id
int64 request     # The id of the PlanRequest that it serves.
trajectory_msgs/JointTrajectory trajectory  # On the task's clock; it ends at rest.
string error      # Why there is no safe plan. The trajectory is then empty.
MotionGoal goal   # What it was made for.
float64 slowdown  # The share of its speed that the person wants the arm to give up, from 0 to 1.
float64[] pace    # The most that the task's clock may run at, evenly over the trajectory; or none.
float64[] weights
string feedback_id  # Of the belief that it was made for.
bool provisional    # Likewise.
