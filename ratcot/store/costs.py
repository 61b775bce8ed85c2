"""What an estimate is made from, at a cost that does not grow with a study."""

import json
from contextlib import suppress
from typing import Any

from ratcot.core.costs import Sample, Sampled
from ratcot.core.study import Study
from ratcot.store import layout, studies
from ratcot.store.database import Workspace

_SAMPLE = 200
# Each step goes on to the study's next document that many keys ahead, so it leaps over other studies' keys.
_EVENLY = """
    WITH RECURSIVE drawn (key) AS (
        SELECT min(key) FROM documents WHERE study = ?1
        UNION ALL
        SELECT (SELECT min(key) FROM documents WHERE study = ?1 AND key >= drawn.key + ?2)
        FROM drawn WHERE key IS NOT NULL LIMIT ?3
    )
    SELECT length(word_spans) / 8, length(sentence_spans) / 8,
           (SELECT length(word_spans) / 8 FROM views WHERE document = d.key AND is_translation = 1 ORDER BY key DESC),
           split, label IS NOT NULL, EXISTS (SELECT 1 FROM annotations WHERE document = d.key),
           (SELECT json_group_array(run) FROM run_documents WHERE document = d.key)
    FROM drawn CROSS JOIN documents AS d ON d.key = drawn.key
         CROSS JOIN views ON document = d.key AND is_translation = 0"""


def sample(workspace: Workspace, study: Study) -> Sample:
    """A small study is drawn whole."""
    with workspace.reading():
        count = studies.document_count(workspace, study)
        step = count // _SAMPLE | 1  # odd, since labels often take turns
        rows = workspace.execute(_EVENLY, study.key, step, 4 * _SAMPLE).fetchall()
    drawn = [
        Sampled(words, sentences, translated, split, bool(gold), bool(votes), frozenset(json.loads(runs)))
        for words, sentences, translated, split, gold, votes, runs in rows
    ]
    return Sample(count, drawn)


def cached_bytes(workspace: Workspace) -> int:
    folder = workspace.folder / layout.CACHE  # `cache_folder` would keep others from clearing it while the server runs
    with suppress(OSError):  # it is being cleared
        return sum(file.stat().st_size for file in folder.glob("arrays-*/*.bin"))
    return 0


def timed_runs(workspace: Workspace, network: str, device: str, most: int) -> list[tuple[str, dict[str, Any], float]]:
    """The newest finished runs: each one's study, settings, and seconds until it saved its last network."""
    rows = workspace.execute(
        """SELECT r.key, s.name, settings, r.created
           FROM runs AS r JOIN jobs AS j ON j.key = r.job JOIN studies AS s ON s.key = j.study
           WHERE state = 'done'
                 AND json_extract(settings, '$.network') = ? AND json_extract(settings, '$.request.device') = ?
           ORDER BY r.key DESC LIMIT ?""",
        *(network, device, most),
    )
    found = []
    for key, study, settings, created in rows.fetchall():
        with suppress(OSError, ValueError):  # its files are gone
            saved = max(file.stat().st_mtime for file in workspace.run_folder(key).glob("*.safetensors"))
            found.append((study, json.loads(settings), saved - created))
    return found
