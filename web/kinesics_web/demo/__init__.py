"""A simulated project to try everything on."""
