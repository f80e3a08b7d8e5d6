"""Real devices and video sources, and emulators that speak their protocols."""
