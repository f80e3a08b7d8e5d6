"""`aquatwin fit`: the mass, drag and delay of an ROV, from a log of its motion."""
