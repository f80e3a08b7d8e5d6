"""The vocabulary that every other layer shares."""
