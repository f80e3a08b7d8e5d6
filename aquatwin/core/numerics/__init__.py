"""Working with arrays: compiling, pictures, chance and time series."""
