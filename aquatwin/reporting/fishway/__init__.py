"""The tables and the report of a count, for real footage and for scenarios alike."""
