"""The secrets in links and sign-in cookies. Only their hashes are stored."""

import hashlib
import secrets
import time
from typing import Literal

from ratcot.core.study import RESEARCHER, Person
from ratcot.store.database import Workspace

Kind = Literal["link", "sign-in"]


def issue(workspace: Workspace, kind: Kind, annotator: int | None, lifetime: float | None) -> str:
    """A new secret for an annotator, or with None for the researcher."""
    token, now = secrets.token_urlsafe(32), time.time()
    expires = None if lifetime is None else now + lifetime
    workspace.insert("tokens", hash=_hash(token), kind=kind, annotator=annotator, created=now, expires=expires)
    return token


def holder(workspace: Workspace, kind: Kind, token: str) -> tuple[Person, int | None] | None:
    """Whose secret this is, with their annotator key, or None if it is unknown or has expired."""
    row = workspace.execute(
        """SELECT t.annotator, w.name, s.name FROM tokens AS t
           LEFT JOIN annotators AS w ON w.key = t.annotator LEFT JOIN studies AS s ON s.key = w.study
           WHERE hash = ? AND kind = ? AND (expires IS NULL OR expires > ?)""",
        _hash(token),
        kind,
        time.time(),
    ).fetchone()
    if row is None:
        return None
    annotator, name, study = row
    if annotator is None:
        return Person(RESEARCHER, None), None
    return (Person(name, study), annotator) if study is not None else None


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
