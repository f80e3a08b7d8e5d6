"""What a detector is trained to lower."""
