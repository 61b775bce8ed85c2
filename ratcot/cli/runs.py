"""Commands that list, name, compare and delete runs."""

import typer

app = typer.Typer()
