"""Commands that back up, restore and clear."""

import typer

app = typer.Typer()
