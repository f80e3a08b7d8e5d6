"""The twin of the robotic fish."""
