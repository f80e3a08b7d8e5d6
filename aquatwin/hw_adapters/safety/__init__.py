"""The one safety layer between a mission and any real device."""
