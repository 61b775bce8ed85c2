"""Naming and deleting one run."""

from ratcot.store.database import Workspace


def rename(workspace: Workspace, run: int, name: str | None) -> None:
    workspace.update("runs", run, name=name)


def delete(workspace: Workspace, run: int) -> int:
    """A run goes with the job that made it, whose key is returned. Its files stay."""
    job = workspace.value("SELECT job FROM runs WHERE key = ?", run)
    workspace.execute("DELETE FROM jobs WHERE key = ?", job)
    return job
