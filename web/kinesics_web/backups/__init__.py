"""Backups, restores, and the copy made before a migration."""
