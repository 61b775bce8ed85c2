"""Arguments that several commands take."""

from typing import Annotated

from typer import Argument, Option

StudyName = Annotated[str, Argument(metavar="STUDY", help="The study's name.")]
Device = Annotated[str, Option(metavar="D", help="auto, cpu, cuda, cuda:N or mps.")]
MODEL_HELP = "A name on the Hugging Face hub, or a folder."
