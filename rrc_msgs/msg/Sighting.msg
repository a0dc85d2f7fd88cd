# Where a tracked person or thing was last seen, in the base frame.

string name              # Of the object in the scene.
float64 stamp            # On the joint states' clock [s].
float64[3] position      # [m]
float64[4] orientation   # (x, y, z, w). All zero: as the scene has it.
