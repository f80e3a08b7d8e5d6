"""The files that a dive's depth and heading come in."""
