"""The Kinesics site, its API and the `kinesics` command."""
