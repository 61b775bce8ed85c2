"""Commands on word links."""

import typer

app = typer.Typer()
