"""The robotic fish: its control loops, and the logic that it carries on board."""
