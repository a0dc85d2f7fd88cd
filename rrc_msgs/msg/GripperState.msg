# How far the simulated gripper is with its newest command.

int64 command     # That command's id.
float64 position  # Of the leading joint [m or rad].
bool done         # It has arrived, or stalled on something.
string error      # Why it cannot be commanded.
