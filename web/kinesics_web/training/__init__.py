"""Trained models and their suggestions."""
