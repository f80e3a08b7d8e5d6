"""The twin: vehicles, water, nets, fish, sensors and the camera."""
