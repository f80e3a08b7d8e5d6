"""Files as people save them, and as they open them."""
