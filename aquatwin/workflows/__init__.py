"""The jobs that users start, each a function from inputs to a results folder."""
