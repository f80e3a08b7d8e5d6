"""The networks, each block written from its paper's mathematics."""
