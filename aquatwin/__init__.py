"""A digital twin for aquaculture robots."""
