"""From measurements to commands."""
