"""Labelled frames from the twin, varied widely enough to train detectors for real water."""
