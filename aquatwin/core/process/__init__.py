"""The running program: its signals, imports and progress."""
