"""Rigid bodies in water, and the two drivers that move them: PyBullet and direct."""
