"""Recordings, tables, plots and report pages."""
