"""Errors that a person can act on. Any other exception is a fault in ratcot."""

from collections.abc import Iterator
from contextlib import contextmanager


class RatcotError(Exception):
    """Bad input. The message names the cause and the remedy."""


class NotSignedIn(RatcotError):
    """No valid link or sign-in came with the request."""


class NotAllowed(RatcotError):
    """The signed-in person may not do this."""


class NotOpen(NotAllowed):
    """The study does not take this answer, whoever is signed in."""


class Stale(RatcotError):
    """The answer would replace a newer one that its sender has not seen."""

    def __init__(self, label: str, marks: tuple[int, ...] | None, revision: int) -> None:
        super().__init__("You have answered this document since, in another tab. Choose which answer stands.")
        self.newer = {"label": label, "rationale_sentences": marks, "revision": revision}


class Cancelled(Exception):
    """Someone cancelled the running job."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a file, line or row in front of any error raised inside."""
    try:
        yield
    except RatcotError as error:
        raise RatcotError(f"{place}: {error}") from error
