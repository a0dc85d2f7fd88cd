"""What the state of a scene says about the person who left it so: RLSP on an arm."""
