"""Trained networks, run by ONNX Runtime."""

MIN_CONFIDENCE = 0.3  # for a detection to count: the ROV paper's threshold
