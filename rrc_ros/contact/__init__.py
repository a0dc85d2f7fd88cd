"""External torque, calibration, pushes and stops."""
