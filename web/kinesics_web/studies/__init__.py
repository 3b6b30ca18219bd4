"""Elicitation studies: building them and taking part."""
