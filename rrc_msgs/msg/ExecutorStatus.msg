# What the executor is doing. It is sent at a steady rate and at every change.

std_msgs/Header header  # On the joint states' clock.

# disabled   Nothing is sent to the arm until it is enabled.
# idle       At rest, yielding to pushes.
# planning   Waiting for a plan.
# moving     Following a plan of the task. Only now do pushes and stops teach.
# waiting    For a way to clear, or a track to return. It is no hold, and goes on by itself.
# returning  Going back to the start.
# guiding    Following a person's hand.
# stopped    Holding, because a person stopped it.
# paused     Holding, for the operator.
# fault      Holding, because something failed.
string state
string reason  # For people.
# For programs. While waiting: near, blocked or unseen.
# In a hold: stop, grab, hit, object, driver, pause, person, force, no_way or fault.
string cause

float64 at          # On the task's clock [s].
float64 rate        # Task seconds per second.
int64 plan          # The id of the plan being followed.
uint32 runs         # How many times it has reached a goal of the task.
float64[] set_point # [rad]
PlanRequest request
Sighting[] sightings  # Of everything that is tracked, as far as it is believed.
string handling       # What the gripper does: empty, gripping, carrying, lowering or releasing.
string step           # The step of a task that is under way, in words. Empty if none is.

bool touched
bool watched        # A person is known to be watching.
bool simulated
bool ready          # The start-up is over: every node that motion needs has been heard.
int64 scene         # The revision of the scene in force.
string session      # Likewise its session.
