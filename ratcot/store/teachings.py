"""What each round of a run taught."""

import json

from ratcot.core.runs import Checkpoint, Teaching
from ratcot.store.database import Workspace


def of_run(workspace: Workspace, run: int) -> dict[Checkpoint, Teaching]:
    """By the network that was taught."""
    rows = workspace.execute(
        """SELECT arm, language, seed, round, teaching FROM checkpoints
           WHERE run = ? AND teaching IS NOT NULL ORDER BY arm DESC, seed, round, key""",
        run,
    )
    return {Checkpoint(*names): Teaching(**json.loads(teaching)) for *names, teaching in rows}
