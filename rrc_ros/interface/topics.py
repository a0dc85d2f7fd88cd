"""The names and types of the graph's topics and services. All names are relative."""

from typing import Literal, NamedTuple

from rrc_ros.arm.profile import DriverSettings

REPLAY_NAMESPACE = "rrc_replay"
"""The namespace of a replay always ends in this."""


class Topic(NamedTuple):
    """A topic.

    Attributes:
        qos: A `stream` is best effort and keeps only the newest message. `events` are reliable.
            So are `latched`, whose newest message also reaches nodes that join later, and
            `history`, whose last thousand do.
    """

    name: str
    type: str
    qos: Literal["stream", "events", "latched", "history"]


class Service(NamedTuple):
    """A service or an action."""

    name: str
    type: str


JOINT_STATE, TRAJECTORY = "sensor_msgs/msg/JointState", "trajectory_msgs/msg/JointTrajectory"
_TRIGGER, _SWITCH = "std_srvs/srv/Trigger", "std_srvs/srv/SetBool"


def joint_states(driver: DriverSettings) -> Topic:
    """Where an arm's driver reports."""
    return Topic(driver.joint_states, JOINT_STATE, "stream")


def command(driver: DriverSettings) -> Topic:
    """Where its controller listens."""
    return Topic(driver.command, TRAJECTORY, "events")


def pose(name: str) -> Topic:
    """Where a tracker reports on one person or thing."""
    return Topic(name, "geometry_msgs/msg/PoseStamped", "stream")


# The detector.
HEARTBEAT = Topic("heartbeat", "rrc_msgs/msg/Heartbeat", "stream")
CONTACT = Topic("contact", "rrc_msgs/msg/ContactEvent", "events")

# The learner.
FEEDBACK = Topic("feedback", "rrc_msgs/msg/Feedback", "events")
SAY = Topic("say", "std_msgs/msg/String", "events")
BELIEF = Topic("reward_weights", "rrc_msgs/msg/Belief", "latched")
UPDATES = Topic("updates", "rrc_msgs/msg/Update", "history")
SCENE = Topic("scene", "rrc_msgs/msg/Scene", "latched")
LAST_RUN = Topic("last_run", TRAJECTORY, "latched")
GIVE_FEEDBACK = Service("give_feedback", "rrc_msgs/srv/GiveFeedback")
GET_QUESTION = Service("get_question", "rrc_msgs/srv/GetQuestion")
GET_LESSON = Service("get_lesson", "rrc_msgs/srv/GetLesson")
UNDO = Service("undo", "rrc_msgs/srv/Undo")
RESET = Service("reset", _TRIGGER)
FREEZE = Service("freeze", _SWITCH)
SET_RULE = Service("set_rule", "rrc_msgs/srv/Select")
SET_PROFILE = Service("set_profile", "rrc_msgs/srv/Select")
KEEP_IN_PROFILE = Service("keep_in_profile", "rrc_msgs/srv/Select")
SET_SCENE = Service("set_scene", "rrc_msgs/srv/SetScene")

# The planner.
PLAN = Topic("plan", "rrc_msgs/msg/Plan", "latched")
SCORE = Service("score", "rrc_msgs/srv/ScoreTrajectory")

# The executor.
STATUS = Topic("status", "rrc_msgs/msg/ExecutorStatus", "events")
ACTIVE_PLAN = Topic("active_plan", "rrc_msgs/msg/Plan", "latched")
STOP_REQUEST = Topic("stop_request", "std_msgs/msg/Header", "events")
GO_TO = Service("go_to", "rrc_msgs/action/GoTo")
RUN_TASK = Service("run_task", "rrc_msgs/action/RunTask")
ENABLE = Service("enable", _SWITCH)
START = Service("start", _TRIGGER)
STOP = Service("stop", _TRIGGER)
PAUSE = Service("pause", _TRIGGER)
RESUME = Service("resume", _TRIGGER)
RETURN_TO_START = Service("return_to_start", _TRIGGER)
GUIDE = Service("guide", _SWITCH)
WATCH = Service("watch", _SWITCH)

# Other programs. Their packages are loaded only where they are installed.
FOLLOW_TRAJECTORY = Service(
    "rrc/follow_joint_trajectory", "control_msgs/action/FollowJointTrajectory"
)
GRIPPER_ACTION = "control_msgs/action/GripperCommand"
PLANNING_SCENE = Topic("monitored_planning_scene", "moveit_msgs/msg/PlanningScene", "events")
GET_PLANNING_SCENE = Service("get_planning_scene", "moveit_msgs/srv/GetPlanningScene")
TF = Topic("/tf", "tf2_msgs/msg/TFMessage", "events")
TF_STATIC = Topic("/tf_static", "tf2_msgs/msg/TFMessage", "latched")

# The study.
TRIAL = Topic("trial", "rrc_msgs/msg/Trial", "latched")
START_TRIAL = Service("start_trial", "rrc_msgs/srv/StartTrial")
NEXT_TRIAL = Service("next_trial", _TRIGGER)
STUDY_STEP = Topic("study/step", "std_msgs/msg/String", "latched")
END_TRIAL = Service("end_trial", _TRIGGER)

# The simulator.
HANDS = Topic("sim/hands", "rrc_msgs/msg/Hands", "events")
DRAG = Topic("sim/drag", "rrc_msgs/msg/Drag", "events")
FAULT = Topic("sim/fault", "std_msgs/msg/String", "events")
GRIPPER = Topic("sim/gripper", "rrc_msgs/msg/GripperCommand", "events")
GRIPPER_STATE = Topic("sim/gripper_state", "rrc_msgs/msg/GripperState", "stream")
CLOCK_LEASE = Topic("sim/clock_lease", "std_msgs/msg/Header", "events")
PRESS_STOP = Service("sim/press_stop", _TRIGGER)
RELEASE_STOP = Service("sim/release_stop", _TRIGGER)

# The visualizer and the console. Each message of markers holds its whole layer.
MARKERS = {
    layer: Topic(f"markers/{layer}", "visualization_msgs/msg/MarkerArray", "latched")
    for layer in ("scene", "objects", "moving", "paths", "fan", "push", "weights", "status", "cup")
}
HANDLE_UPDATE = Topic("handles/update", "visualization_msgs/msg/InteractiveMarkerUpdate", "events")
HANDLE_FEEDBACK = Topic(
    "handles/feedback", "visualization_msgs/msg/InteractiveMarkerFeedback", "events"
)
GET_HANDLES = Service(
    "handles/get_interactive_markers", "visualization_msgs/srv/GetInteractiveMarkers"
)
CONSOLE_ADDRESS = Topic("console/address", "std_msgs/msg/String", "latched")

DIAGNOSTICS = Topic("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", "events")
