"""The command that acts as a device."""

import typer

commands = typer.Typer()
