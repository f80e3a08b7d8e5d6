"""A digital twin for aquaculture robots."""

from aquatwin.core.process.late_import import import_along_with

# Registers the environments, without making every command wait for Gymnasium to load.
import_along_with("gymnasium", "aquatwin.envs")
