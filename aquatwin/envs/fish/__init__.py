"""The robotic fish, holding a depth or a course."""
