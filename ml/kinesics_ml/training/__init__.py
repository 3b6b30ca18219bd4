"""The training loop, pseudo-label rounds and calibration."""
