"""The result of an inspection: what was found, what was covered, and the verdict."""
