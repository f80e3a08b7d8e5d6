"""The report on a net, the same for a run and for footage."""
