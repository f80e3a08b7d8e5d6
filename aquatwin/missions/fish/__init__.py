"""What the robotic fish is sent to do."""
