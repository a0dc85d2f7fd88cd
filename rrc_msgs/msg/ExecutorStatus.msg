# What the executor is doing. It is sent at a steady rate and at every change.

std_msgs/Header header  # On the joint states' clock.

# disabled   Nothing is sent to the arm until it is enabled.
# idle       At rest, yielding to pushes.
# planning   Waiting for a plan.
# moving     Following a plan of the task. Only now do pushes and stops teach.
# returning  Going back to the start.
# guiding    Following a person's hand.
# stopped    Holding, because a person stopped it.
# paused     Holding, for the operator.
# fault      Holding, because something failed.
string state
string reason

float64 at          # On the task's clock [s].
float64 rate        # Task seconds per second.
int64 plan          # The id of the plan being followed.
uint32 runs         # How many times it has reached a goal of the task.
float64[] set_point # [rad]
PlanRequest request

bool touched
bool watched        # A person is known to be watching.
bool simulated
int64 scene         # The revision of the scene in force.
string session      # Likewise its session.
