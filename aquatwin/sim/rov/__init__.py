"""The simulated ROV: its description, force model, sensors and twin."""
