"""Training a model, scoring it against labels, and running it on footage."""
