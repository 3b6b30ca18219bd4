"""Commands that run the site."""

import typer

commands = typer.Typer()
