"""From images to measurements."""
