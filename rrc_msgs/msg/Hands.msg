# Every hand on the simulated arm. Repeat it, or they let go.

Grip[] grips
