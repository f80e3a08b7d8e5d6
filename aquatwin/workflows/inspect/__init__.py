"""Net inspection of real footage: `aquatwin inspect`."""
