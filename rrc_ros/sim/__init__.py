"""The PyBullet arm and simulated people."""
