"""A digital twin for aquaculture robots."""

import os

from aquatwin.core.process.late_import import import_along_with

# ONNX Runtime would store a device identifier in the home folder, and report its use to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Registers the environments, without making every command wait for Gymnasium to load.
import_along_with("gymnasium", "aquatwin.envs")
