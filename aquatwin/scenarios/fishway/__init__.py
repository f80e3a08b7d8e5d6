"""Scenarios in which a fixed camera counts the fish that pass it."""
