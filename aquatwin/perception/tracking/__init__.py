"""Following things through the picture of a fixed camera."""
