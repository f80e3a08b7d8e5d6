"""Run a recording through the present mission."""
