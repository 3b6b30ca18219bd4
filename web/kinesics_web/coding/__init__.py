"""Codebooks, and the coding of proposals."""
