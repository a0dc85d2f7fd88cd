"""Inner loops, which Pythran compiles into `rrc_ros._kernels` when the package is built.

`setup.py` joins these files into one, so no two may define the same name. They are plain Python
over numbers, tuples and C-ordered arrays. Compiled, they check no index: their callers do.
Lengths are in metres and angles in radians.
"""
