"""Data sets and their recordings."""
