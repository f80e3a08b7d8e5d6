"""Counting the fish that pass a fixed camera."""
