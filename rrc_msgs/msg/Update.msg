# What became of one piece of feedback.

std_msgs/Header header

# provisional  A push that goes on. The next update with its id replaces it.
# learned      It is in the belief.
# restored     It is in the belief, from a profile or from before a restart.
# ignored      It taught nothing, and sentence says why.
# asked        It could mean several things, and teaches nothing until the person says which.
# refused      It is malformed, and sentence says why.
# undone       It has been taken out of the belief.
# reset        Everything has been taken out; feedback is empty.
string status

Feedback feedback
Estimate estimate   # After it.
float64 confidence  # That the known features explain it, from 0 to 1.
string sentence     # For people.
string[] choices    # When asked: the likely meanings, as sentences to say back.
