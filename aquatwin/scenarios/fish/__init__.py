"""Scenarios of the robotic fish, and how they are scored."""
