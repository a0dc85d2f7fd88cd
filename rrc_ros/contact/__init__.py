"""What the arm feels: external torque, calibration, pushes and stops."""
