"""Scenario files, the run loop and scoring."""
