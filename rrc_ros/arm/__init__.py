"""A robot from its URDF: kinematics, dynamics, limits, collision shapes and trajectories."""
