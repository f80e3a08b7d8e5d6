"""Nets that are harsher than any farm's, with a label for every pixel."""
