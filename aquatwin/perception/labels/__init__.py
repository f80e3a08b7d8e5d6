"""Labelled images, read from the formats that people have and written as YOLO text."""
