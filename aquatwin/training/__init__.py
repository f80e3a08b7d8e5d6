"""Networks, losses and export: the only place that imports torch."""
