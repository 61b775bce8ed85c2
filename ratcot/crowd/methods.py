"""The four methods behind one call."""

from collections.abc import Callable

from ratcot.core.progress import part_of
from ratcot.crowd.baselines import dawid_skene, majority
from ratcot.crowd.marta import marta, read_text
from ratcot.crowd.marta_paper import marta_paper
from ratcot.crowd.text_model import Networks, Reading
from ratcot.crowd.votes import Estimate, Votes


def estimate(
    method: str,
    votes: Votes,
    networks: Networks | None = None,
    report: Callable[[float], None] = lambda _: None,
    keep: Callable[[Reading], None] = lambda _: None,
) -> Estimate:
    """Without `networks`, both kinds of MARTA go by the annotations alone. `keep` gets what `marta` read."""
    if method == "marta":
        reading = read_text(votes, networks.reader, part_of(report, 0, 0.7)) if networks else None
        if reading is not None:
            keep(reading)
        return marta(votes, reading, part_of(report, 0.7, 0.3))
    if method == "marta-paper":
        return marta_paper(votes, networks.published() if networks else None, report)
    return {"majority": majority, "dawid-skene": dawid_skene}[method](votes)
