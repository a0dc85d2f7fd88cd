# One piece of feedback, of any kind. Each kind reads only some fields: see docs/feedback.md.

string kind
string id       # Feedback with the same id counts once. Empty: the learner makes one.
string source   # Who or what reported it.
float64 time    # When it was given, on the joint states' clock [s]. Zero: now.

# What the robot was following, on the task's clock. No points: the present or last run.
trajectory_msgs/JointTrajectory plan
# Trajectories that the person gave or was shown. For a comparison, the better one is first.
trajectory_msgs/JointTrajectory[] paths
float64 at      # The moment along the plan that it is about [s].

string[] joint_names  # Of vector, torque and course. Empty: the order of the robot's profile.
float64[] vector      # The displacement of a correction [rad].
float64[] torque      # The mean torque of a push [N m].
float64[] course      # A felt push, every 0.1 s: rows of the task time, displacement and torque.

string text           # A sentence or a verdict.
string[] value_names  # Named numbers, such as the weights of a proxy reward.
float64[] values
string[] available    # The kinds that the person was free to choose from. Empty if asked.
string scene          # The scene at that moment, as JSON. Empty: the present one.
string meaning        # What its words or traces were taken to mean, as JSON. Leave it empty.
