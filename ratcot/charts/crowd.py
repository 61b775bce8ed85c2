"""Figures of a consensus: its annotators, its confidence and its convergence."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ratcot.core.arrays import Floats

# Okabe and Ito's colours for colour-blind readers. The marker says the same again.
_BLUE, _ORANGE, _RED, _GREY = "rgb(35, 135, 210)", "rgb(230, 159, 0)", "rgb(213, 94, 0)", "rgb(140, 140, 140)"
_FLAGS = {None: (_BLUE, "circle"), "careless": (_ORANGE, "square"), "contrary": (_RED, "x")}
_LONGEST_NAME = 28


def reliability_intervals(rows: Sequence[Mapping[str, Any]], chance: float) -> go.Figure:
    """A line for each of `crowd.reliability.worker_fields`' rows, on labels and, if any has them, on marks."""
    panels = [("", "Labels", chance), ("mark_", "Marks", 0.5)][: 1 + any(row["mark_reliability"] for row in rows)]
    titles = [title for _, title, _ in panels]
    figure = make_subplots(cols=len(panels), shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.05)
    named = set()
    for column, (kind, _, guessing) in enumerate(panels, start=1):
        for flag, (colour, symbol) in _FLAGS.items():
            places = [i for i, row in enumerate(rows) if row[f"{kind}reliability"] and row[f"{kind}flag"] == flag]
            if not places:
                continue
            mean, low, high = np.array(
                [[rows[i][f"{kind}reliability{end}"] for i in places] for end in ("", "_low", "_high")]
            )
            points = go.Scatter(
                x=mean,
                y=places,
                error_x={"array": high - mean, "arrayminus": mean - low, "width": 0, "thickness": 2},
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 9},
                name=flag or "no flag",
                legendgroup=flag or "no flag",
                showlegend=flag not in named,
                customdata=np.column_stack([low, high]),
                hovertemplate="%{x:.2f}, from %{customdata[0]:.2f} to %{customdata[1]:.2f}<extra></extra>",
            )
            figure.add_trace(points, row=1, col=column)
            named.add(flag)
        figure.add_vline(guessing, row=1, col=column, line={"color": _GREY, "dash": "dot", "width": 1.5})
    names = [row["worker"] for row in rows]
    ticks = [escape(name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…", quote=False) for name in names]
    figure.update_xaxes(range=[0, 1.01], dtick=0.25, fixedrange=True)
    figure.update_yaxes(
        tickvals=list(range(len(rows))), ticktext=ticks, range=[len(rows) - 0.5, -0.5], zeroline=False, fixedrange=True
    )
    legend = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}
    return figure.update_layout(height=110 + 21 * len(rows), margin={"t": 30, "b": 60}, legend=legend)


def confidence_histogram(confidence: Floats, chance: float, threshold: float) -> go.Figure:
    """How many documents have each confidence. Those from `threshold` up are drawn apart."""
    edges = np.linspace(chance, 1, 21)
    figure = go.Figure()
    for name, colour, shape, part in (
        ("in doubt", _ORANGE, "/", confidence < threshold),
        ("confident", _BLUE, "", confidence >= threshold),
    ):
        counts = np.histogram(np.clip(confidence[part], chance, 1), edges)[0]
        marker = {"color": colour, "pattern": {"shape": shape, "fillmode": "overlay"}}
        figure.add_bar(x=(edges[:-1] + edges[1:]) / 2, y=counts, name=name, marker=marker, hovertemplate="%{y:,}")
    figure.update_xaxes(title_text="Confidence", tickformat=".0%", fixedrange=True)
    figure.update_yaxes(title_text="Documents", fixedrange=True)
    legend = {"x": 0.02, "y": 1}
    return figure.update_layout(height=270, barmode="stack", bargap=0.1, margin={"t": 10, "b": 0}, legend=legend)


def convergence_trace(traces: Mapping[str, Sequence[float]]) -> go.Figure:
    figure = go.Figure()
    for (name, trace), colour, dash in zip(traces.items(), (_BLUE, _ORANGE), ("solid", "dash"), strict=False):
        figure.add_scatter(
            x=np.arange(1, len(trace) + 1),
            y=np.maximum(trace, 1e-5),  # no change at all has no place on a logarithmic axis
            name=name,
            mode="lines+markers" if len(trace) <= 60 else "lines",
            line={"color": colour, "dash": dash},
            hovertemplate="%{y:.2g}",
        )
    figure.update_xaxes(title_text="Iteration", dtick=1 if max(map(len, traces.values())) < 12 else None)
    figure.update_yaxes(title_text="Largest change", type="log", dtick=1, exponentformat="none")
    legend = {"x": 1, "y": 1, "xanchor": "right"}
    return figure.update_layout(height=240, margin={"t": 10, "b": 0}, showlegend=True, legend=legend)
