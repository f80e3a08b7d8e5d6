"""Where the net mission goes: it holds a place, sweeps lanes, or flies laps of a pen."""
