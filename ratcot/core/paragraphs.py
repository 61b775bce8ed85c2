"""Where a document's paragraphs begin."""

from itertools import pairwise

from ratcot.core.documents import View


def paragraph_starts(view: View) -> list[int]:
    """The first sentence of each paragraph.

    Blank lines divide a text that has any. Otherwise line breaks do, unless every sentence has a line
    of its own, which is only a way to store them. The two sentences of a pair stay apart.
    """
    gaps = [view.text[end:start] for (_, end), (start, _) in pairwise(view.sentence_spans.tolist())]
    breaks = [len(f"{gap} ".splitlines()) - 1 for gap in gaps]
    one_a_line = len(breaks) > 1 and all(breaks)
    least = 2 if one_a_line or any(count > 1 for count in breaks) else 1
    return [0, *(index for index, count in enumerate(breaks, start=1) if count >= least)]
