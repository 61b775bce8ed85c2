"""Who is working on which document. An annotator holds one lease at a time."""

import time

from ratcot.core.study import Study
from ratcot.store.database import Workspace

_LEASE_SECONDS = 30 * 60
_IS_OPEN = """
    d.study = :study AND d.answers < :wanted
    AND NOT EXISTS (SELECT 1 FROM annotations WHERE document = d.key AND annotator = :annotator)
    AND d.answers + (
        SELECT count(*) FROM leases WHERE document = d.key AND expires > :now AND annotator != :annotator
    ) < :wanted"""
_HELD = f"""SELECT d.key, d.id FROM leases AS l JOIN documents AS d ON d.key = l.document
            WHERE l.annotator = :annotator AND {_IS_OPEN}"""
_NEEDIEST = f"SELECT d.key, d.id FROM documents AS d WHERE {_IS_OPEN} ORDER BY d.answers, d.key LIMIT 1"


def take(workspace: Workspace, study: Study, annotator: int) -> str | None:
    """Lease the document in hand again, else the open one with the fewest answers. Call it while writing."""
    now = time.time()
    asked = {"study": study.key, "wanted": study.annotations_per_document, "annotator": annotator, "now": now}
    row = workspace.db.execute(_HELD, asked).fetchone() or workspace.db.execute(_NEEDIEST, asked).fetchone()
    if row is None:
        return None
    workspace.execute("REPLACE INTO leases VALUES (?, ?, ?)", annotator, row[0], now + _LEASE_SECONDS)
    return row[1]
