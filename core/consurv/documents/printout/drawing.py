"""A plotly figure of lines, areas and level bars as plain SVG.

The printout shows the page's own figures this way, without the five megabytes of plotly.js.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from consurv.evaluation.horizon import round_ticks
from consurv.plots import theme

FONT, LETTER, LINE = 10, 5.3, 13  # pixels: the text's size, a letter's mean width, a row's height
DASHES = {"dot": "2 3", "dash": "7 4"}


@dataclass(frozen=True)
class Axis:
    values: tuple[float, float]
    pixels: tuple[float, float]

    def __call__(self, values: Any) -> Any:
        (low, high), (start, end) = self.values, self.pixels
        return start + (np.asarray(values, float) - low) * (end - start) / (high - low)


def as_svg(figure: go.Figure, width: int, height: int) -> str:
    across, up = figure.layout.xaxis, figure.layout.yaxis
    spans = _span(figure, across, "x"), _span(figure, up, "y")
    x_ticks, y_ticks = _ticks(across, spans[0]), _ticks(up, spans[1])
    y_title = (up.title.text or "").split("<br>")
    left = 8 + LETTER * max(len(_plain(text)) for _, text in y_ticks)
    left += LINE * len(y_title) * bool(up.title.text)
    key, top = _key(figure, left, width)
    inset = 12 * any(trace.type == "bar" for trace in figure.data)  # room for a bar's label
    x, y = Axis(spans[0], (left + inset, width - 14)), Axis(spans[1], (height - 30, top + 6))

    grid = f'stroke="{theme.GRID}"'
    parts = [key, _text(sum(x.pixels) / 2, height - 3, across.title.text or "")]
    for value, text in x_ticks:
        parts += [f'<path d="M{x(value):.1f} {y.pixels[0]}V{y.pixels[1]}" {grid}/>']
        parts += [_text(x(value), y.pixels[0] + 12, text)]
    for value, text in y_ticks:
        if up.showgrid is not False:
            parts += [f'<path d="M{left:.1f} {y(value):.1f}H{x.pixels[1]}" {grid}/>']
        parts += [_text(left - 4, y(value) + 3, text, "end")]
    turned = (_text(-sum(y.pixels) / 2, 9 + LINE * row, text) for row, text in enumerate(y_title))
    parts += [f'<g transform="rotate(-90)">{"".join(turned)}</g>']
    under = np.column_stack([x.pixels, [y.pixels[0]] * 2])
    for trace in figure.data:
        if trace.type == "bar":
            parts += _bars(trace, x, y)
        else:
            points = np.column_stack([x(trace.x), y(trace.y)])
            parts += _scatter(trace, points, under)
            under = points
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
        f'font-size="{FONT}" fill="{theme.INK}">{"".join(parts)}</svg>'
    )


def _span(figure: go.Figure, axis: Any, name: str) -> tuple[float, float]:
    highest = max(np.nanmax(np.asarray(trace[name], float)) for trace in figure.data)
    return axis.range or (0.0, highest or 1.0)


def _ticks(axis: Any, span: tuple[float, float]) -> list[tuple[float, str]]:
    if axis.ticktext:
        return list(zip(axis.tickvals, axis.ticktext, strict=True))
    step = round_ticks(span[1] - span[0])[1]
    values = step * np.arange(np.ceil(max(span[0], 0) / step), span[1] / step + 1e-9)
    return [(value, f"{100 * value:g}%" if axis.tickformat else f"{value:g}") for value in values]


def _scatter(trace: go.Scatter, points: np.ndarray, under: np.ndarray) -> Iterator[str]:
    if trace.line.shape == "hv":
        points = np.column_stack([points[:, 0].repeat(2)[1:], points[:, 1].repeat(2)[:-1]])
    if trace.fill:
        yield f'<path d="{_path(np.vstack([points, under[::-1]]))}Z" fill="{trace.fillcolor}"/>'
    if "lines" in trace.mode and trace.line.width != 0:
        yield f'<path d="{_path(points)}" {_stroke(trace)}/>'
    if "markers" in trace.mode:
        for index, (x, y) in enumerate(points):
            yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{trace.marker.color}"/>'
            if trace.text:
                yield _text(x + 6, y + 3, trace.text[index], "start")


def _bars(trace: go.Bar, x: Axis, y: Axis) -> Iterator[str]:
    thick = trace.width * abs(y(1) - y(0))
    each = trace.base, trace.x, y(trace.y), trace.marker.color, trace.text
    for base, step, level, colour, text in zip(*each, strict=True):
        start, end = x([base, base + step])
        yield (
            f'<path class="bar" d="M{start:.1f} {level:.1f}H{end:.1f}" stroke="{colour}" '
            f'stroke-width="{thick:.1f}"/>'
        )
        yield _text(end + np.copysign(3, step), level + 3, text, "start" if step >= 0 else "end")


def _key(figure: go.Figure, left: float, width: int) -> tuple[str, int]:
    """The legend, and its height."""
    parts, x, y = [], left, LINE
    for trace in reversed(figure.data):
        if not trace.name or trace.showlegend is False:
            continue
        needed = 32 + LETTER * len(_plain(trace.name))
        if x > left and x + needed > width:
            x, y = left, y + LINE
        look = f'stroke="{trace.fillcolor}" stroke-width="9"' if trace.fill else _stroke(trace)
        parts += [f'<path d="M{x:.1f} {y - 6}h18" {look}/>']
        parts += [_text(x + 22, y - 3, trace.name, "start")]
        x += needed
    return "".join(parts), y if parts else 0


def _stroke(trace: go.Scatter) -> str:
    line = trace.line
    return (
        f'fill="none" stroke="{line.color}" stroke-width="{0.7 * (line.width or 2):.1f}" '
        f'stroke-dasharray="{DASHES.get(line.dash, "none")}"'
    )


def _path(points: np.ndarray) -> str:
    """A blank point lifts the pen."""
    known = np.isfinite(points).all(axis=1)
    pens = np.where(np.r_[False, known[:-1]], "L", "M")
    drawn = zip(pens[known], points[known], strict=True)
    return "".join(f"{pen}{x:.1f} {y:.1f}" for pen, (x, y) in drawn)


def _text(x: float, y: float, label: str, anchor: str = "middle") -> str:
    bold = ' font-weight="bold"' if label.startswith("<b>") else ""
    text = html.escape(_plain(label))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{bold}>{text}</text>'


def _plain(label: str) -> str:
    return html.unescape(re.sub(r"</?\w+>", "", label))
