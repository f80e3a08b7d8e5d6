"""The robotic fish, on a serial port. docs/fish-protocol.md gives every byte."""
