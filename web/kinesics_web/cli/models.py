"""Commands that train and use models."""

import typer

commands = typer.Typer()
