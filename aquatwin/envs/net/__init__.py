"""An ROV that follows a net."""
