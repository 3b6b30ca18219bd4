"""Commands for elicitation tables."""

import typer

commands = typer.Typer()
