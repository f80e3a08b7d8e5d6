"""`aquatwin tune`: gains from a search over randomised conditions."""
