"""Commands for recordings."""

import typer

commands = typer.Typer()
