"""Reading the regular pattern of a net: where it shows, how it lies and how it moves."""
