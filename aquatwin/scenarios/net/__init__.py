"""Scenarios of an ROV at a net."""
