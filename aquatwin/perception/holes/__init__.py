"""Holes in a net, from the geometry of its cells and with no training."""
