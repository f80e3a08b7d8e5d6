"""A box culvert in a fishway, the fish that use it, and the camera that watches them."""
