"""Everyday things that real footage shows, and that a detector must learn to pass over.

Each is built in the frame of a `Pose` whose axes are right, down and away from the viewer.
"""
