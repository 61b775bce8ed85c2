"""F1 by round."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ratcot.core.runs import Score
from ratcot.core.settings import ARMS, COTRAINING_ARMS
from ratcot.core.study import language_name

# Okabe and Ito's colours for colour-blind readers. The dash and the marker say the same again.
_STYLES = {
    "partial": ("140, 140, 140", "dot", "circle"),
    "full": ("0, 158, 115", "dash", "circle"),
    "vanilla": ("230, 159, 0", "solid", "square"),
    "rationalized": ("35, 135, 210", "solid", "circle"),
}


def f1_curves(scores: Sequence[Score], languages: Sequence[str], split: str, rounds: int) -> go.Figure:
    """One panel a language. The arms without rounds are level lines."""
    f1: dict[tuple[str, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for score in scores:
        if score.split == split:
            f1[score.checkpoint.arm, score.checkpoint.language][score.checkpoint.round].append(100 * score.f1)
    titles = [language_name(language) for language in languages]
    figure = make_subplots(cols=len(languages), shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.04)
    for column, language in enumerate(languages, start=1):
        for arm in ARMS:
            if by_round := f1.get((arm, language)):
                points = by_round if arm in COTRAINING_ARMS else dict.fromkeys(range(rounds + 1), by_round[0])
                figure.add_traces(_traces(arm, points, in_legend=column == 1), rows=1, cols=column)
    figure.update_xaxes(title_text="Round", dtick=1, range=[-0.15, rounds + 0.15], zeroline=False)
    figure.update_yaxes(autorangeoptions={"clipmin": -0.5, "clipmax": 100.5})
    figure.update_yaxes(title_text="Macro F1", col=1)
    return figure.update_layout(
        height=380, hovermode="x unified", margin={"t": 30, "b": 0}, legend={"orientation": "h", "y": -0.22}
    )


def _traces(arm: str, by_round: dict[int, list[float]], *, in_legend: bool) -> list[go.Scatter]:
    colour, dash, symbol = _STYLES[arm]
    rounds, values = list(by_round), list(by_round.values())
    line = go.Scatter(
        x=rounds,
        y=[mean(seeds) for seeds in values],
        name=arm,
        legendgroup=arm,
        showlegend=in_legend,
        mode="lines+markers" if arm in COTRAINING_ARMS else "lines",
        line={"color": f"rgb({colour})", "dash": dash, "width": 2.5},
        marker={"symbol": symbol, "size": 8},
        hovertemplate="%{y:.1f}",
    )
    if arm not in COTRAINING_ARMS:
        return [line]
    band = go.Scatter(
        x=rounds + rounds[::-1],
        y=[max(seeds) for seeds in values] + [min(seeds) for seeds in values[::-1]],
        mode="none",
        fill="toself",
        fillcolor=f"rgba({colour}, 0.13)",
        legendgroup=arm,
        showlegend=False,
        hoverinfo="skip",
    )
    return [band, line]
