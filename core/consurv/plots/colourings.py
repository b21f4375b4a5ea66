"""How the points of a map are coloured. Each array has one entry a point."""

from dataclasses import dataclass

import numpy as np

from consurv.cohort.records import Endpoint
from consurv.evaluation.splits import BLANK, Split
from consurv.outcome import Outcome, Status
from consurv.plots import theme
from consurv.present.axes import time_axis
from consurv.present.escaping import plot_label
from consurv.words import capitalised

FAINT = "#b4bec9"
RING = "#8794a1"
COMPETING = "#4fae8b"
# Neutral, so that it can lie on the blue and orange of the shading.
FADING = ((0, "#0d1117"), (0.2, "#323c49"), (0.55, "#8d97a4"), (1, "#cfd5dc"))
# Enough for a dozen groups and the blanks, each with a character that looks like it.
_MORE = ("x", "triangle-right", "triangle-left", "pentagon", "bowtie", "hourglass")
_SHAPES = dict(zip((*theme.SYMBOLS[:7], *_MORE), "●■◆▲▼★✚✕►◄⬟⧓⧗", strict=True))
DIVERGING = ((0, theme.PALETTE[0]), (0.5, "#d9dde2"), (1, theme.PALETTE[1]))


@dataclass(frozen=True, eq=False)
class Layer:
    """Points of one shape. Without a colour of their own they take the scale's."""

    name: str
    members: np.ndarray
    symbol: str = "circle"
    colour: str | None = None
    backdrop: bool = False  # drawn under the other layers
    size: float = 1  # as a multiple of the usual


@dataclass(frozen=True, eq=False)
class Scale:
    values: np.ndarray
    low: float
    high: float
    colours: str | tuple[tuple[float, str], ...] = theme.SEQUENTIAL
    format: str = ",.4~r"  # d3's
    lowest_on_top: bool = False


@dataclass(frozen=True, eq=False)
class Colouring:
    title: str  # escaped for plotly; the layers' names are not
    layers: tuple[Layer, ...]
    scale: Scale | None = None
    quiet: bool = False  # its colours leave the eye to the shading under them


def plain(points: int, name: str = "Patients of the study") -> Colouring:
    """One quiet colour, as a backdrop for marks."""
    return Colouring("", (Layer(name, np.ones(points, bool), colour=FAINT),))


def by_event_time(outcome: Outcome, unit: str | None, competing: str | None = None) -> Colouring:
    """The censored have no event time, so they get another shape and no colour."""
    axis = time_axis(unit, float(outcome.time.max()))
    values, event = axis.scale(outcome.time), outcome.event
    layers = (
        Layer("Censored: no event seen", outcome.censored, "circle-open", RING, True, 0.75),
        Layer(
            capitalised((competing or "competing event").removeprefix("a ")),
            outcome.competing,
            "cross",
            COMPETING,
            True,
            0.9,
        ),
        Layer("Had the event: darker is sooner", event, size=1.1),
    )
    scale = Scale(values, 0.0, _bulk(values[event])[1], FADING, lowest_on_top=True)
    return Colouring(f"Event time ({axis.label})", layers, scale, quiet=True)


def by_risk(risk: np.ndarray, title: str) -> Colouring:
    """Dark is bad, as it is for an early event."""
    scale = Scale(risk, *_bulk(risk), f"{theme.SEQUENTIAL}_r", ".0%")
    return Colouring(short_label(title, 60), (Layer("Patients", np.isfinite(risk)),), scale)


def by_number(values: np.ndarray, title: str) -> Colouring:
    known = np.isfinite(values)
    layers = (
        Layer(BLANK, ~known, "circle-open", FAINT, backdrop=True),
        Layer("Has a value", known),
    )
    return Colouring(short_label(title, 60), layers, Scale(values, *_bulk(values[known])))


def by_residual(residual: np.ndarray) -> Colouring:
    """Above zero, the event came sooner than the model expected."""
    reach = _bulk(np.abs(residual))[1]
    layers = (
        Layer("Did better than predicted", residual <= 0, "triangle-down"),
        Layer("Did worse than predicted", residual > 0, "triangle-up"),
    )
    return Colouring("Deviance residual", layers, Scale(residual, -reach, reach, DIVERGING, ".1f"))


def by_status(status: Status, when: str, endpoint: Endpoint | None = None) -> Colouring:
    event, competing = "Event", "Competing event"
    if endpoint:
        event, competing = map(
            capitalised, (endpoint.event_name, endpoint.competing_name or competing)
        )
    unknown = ~(status.event | status.competing | status.event_free)
    layers = (
        Layer(f"Censored before {when}", unknown, "circle-open", RING, True, 0.8),
        Layer(
            f"Event-free at {when}", status.event_free, "circle", "rgba(90,105,122,0.38)", size=0.85
        ),
        Layer(f"{competing} by {when}", status.competing, "cross", COMPETING, size=1.15),
        Layer(f"{event} by {when}", status.event, "circle", theme.INK),
    )
    return Colouring("", layers, quiet=True)


def by_group(split: Split, title: str) -> Colouring:
    layers = tuple(
        Layer(label, members, "circle-open", FAINT, backdrop=True)
        if label == BLANK
        else Layer(label, members, group_symbol(index), theme.colour(index))
        for index, (label, members) in enumerate(split.members().items())
    )
    return Colouring(short_label(title, 60), layers)


def _bulk(values: np.ndarray) -> tuple[float, float]:
    """The range of a colour scale, which a few extreme values must not take over."""
    if not len(values):
        return 0.0, 1.0
    low, high = np.quantile(values, [0.02, 0.98])
    if low == high:
        low, high = values.min(), values.max()
    return float(low), float(high if high > low else low + 1)


def group_symbol(index: int) -> str:
    return list(_SHAPES)[index % len(_SHAPES)]


def group_glyph(index: int) -> str:
    """The group's symbol in its colour, for use inside a label."""
    return f'<span style="color:{theme.colour(index)}">{_SHAPES[group_symbol(index)]}</span>'


def short_label(text: str, most: int = 36) -> str:
    """`text` for plotly, without its middle if it is long: levels often differ only at the end."""
    if len(text) > most:
        text = f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"
    return plot_label(text)
