"""Annotation files. `choosing` reads any of them, and names the ones that can be written."""
