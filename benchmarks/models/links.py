"""Scores word links that are written as `ratcot align` and awesome-align write them."""

import re

Link = tuple[int, int, int]  # the line, and a word of each side


def links_in(text: str, kinds: str = "-", first: int = 0) -> set[Link]:
    """`kinds` are the signs that may stand between the two words, and `first` is the number of a first word."""
    lines = enumerate(text.splitlines())
    return {
        (n, int(i) - first, int(j) - first) for n, line in lines for i, j in re.findall(rf"(\d+)[{kinds}](\d+)", line)
    }


def alignment_error(output: str, gold: str) -> float:
    """Och and Ney's rate. The gold counts from 1, and has sure links `i-j` and possible ones `ipj`."""
    found, sure, possible = links_in(output), links_in(gold, "-", 1), links_in(gold, "-p", 1)
    return 1 - (len(found & sure) + len(found & possible)) / (len(found) + len(sure))
