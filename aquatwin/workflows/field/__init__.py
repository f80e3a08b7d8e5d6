"""Work with real robots, and with their emulators."""
