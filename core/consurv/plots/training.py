"""The loss curves of a training run."""

from collections.abc import Sequence

import plotly.graph_objects as go

from consurv.plots import theme
from consurv.study.progress import Loss

_CURVES = {
    "training": ("Patients it learns from (training)", theme.MUTED, "dot"),
    "validation": (
        "Patients set aside to decide when to stop (validation)",
        theme.colour(0),
        "solid",
    ),
}


def loss_figure(losses: Sequence[Loss]) -> go.Figure:
    """Two lines a fold."""
    figure = theme.new_figure(
        340,
        xaxis={"title": {"text": "Training step"}, "rangemode": "tozero"},
        yaxis={"title": {"text": "Misfit (negative log-likelihood)"}},
    )
    for index, fold in enumerate(sorted({loss.fold for loss in losses})):
        points = [loss for loss in losses if loss.fold == fold]
        for part, (name, colour, dash) in _CURVES.items():
            figure.add_scatter(
                x=[point.step for point in points],
                y=[getattr(point, part) for point in points],
                name=name,
                legendgroup=part,
                showlegend=index == 0,
                mode="lines",
                line={"color": colour, "dash": dash, "width": 1.6},
                hovertemplate=f"Fold {fold + 1}, {part}: %{{y:.3f}} at step %{{x}}<extra></extra>",
            )
    return figure
