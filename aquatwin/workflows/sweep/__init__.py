"""`aquatwin sweep`: one scenario over a grid of settings and seeds."""
