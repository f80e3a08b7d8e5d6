"""Blueye drones, through the maker's SDK."""
