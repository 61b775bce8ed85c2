"""Arguments that several commands take."""

from typing import Annotated

from typer import Argument, Option

StudyName = Annotated[str, Argument(metavar="STUDY", help="The study's name.")]
Device = Annotated[str, Option(metavar="D", help="auto, cpu, cuda, cuda:N or mps.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler to translate and train on, or none for this machine.")
]
MODEL_HELP = "A name on the Hugging Face hub, or a folder."
RunNumber = Annotated[int | None, Option("--run", metavar="N", help="The run's number. The newest if left out.")]
Arm = Annotated[str | None, Option(help="The arm. Rationalized if left out, or the last that the run has.")]
Seed = Annotated[int, Option(metavar="N", help="The seed.")]
