"""Devices that stream, and the dashboard that watches them."""
