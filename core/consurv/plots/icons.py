"""One hundred people as a picture. The kinds of figure differ without their colours."""

from collections.abc import Mapping

from consurv.plots import theme

COLUMNS = 20
# By the kinds of `present.risk.of_100`. The areas of the stacked curves have the same colours.
COLOURS = {"free": theme.colour(0), "competing": "#8793a1", "event": theme.colour(1)}
FILLS = {"free": COLOURS["free"], "competing": "#c5ccd4", "event": "white"}
STACK_OPACITY = {"free": 0.16, "competing": 0.45, "event": 0.6}
LOOKS = {"free": "Filled", "competing": "Grey", "event": "Hollow"}
_PERSON = (
    '<circle cx="10" cy="6.5" r="4.2"/>'
    '<path d="M3.5 27v-8.5a5.5 5.5 0 0 1 5.5-5.5h2a5.5 5.5 0 0 1 5.5 5.5V27z"/>'
)


def icon_array(counts: Mapping[str, int]) -> str:
    """SVG of 100 figures, so many of each kind. They count off in tens."""
    people = []
    for index, kind in enumerate(kind for kind, count in counts.items() for _ in range(count)):
        row, column = divmod(index, COLUMNS)
        people.append(_person(kind, 20 * column + 8 * (column // 10), 32 * row))
    return _svg("".join(people), 20 * COLUMNS + 8, 32 * (100 // COLUMNS))


def icon(kind: str) -> str:
    """SVG of one figure, for the key."""
    return _svg(_person(kind, 0, 0), 20, 30)


def _person(kind: str, x: int, y: int) -> str:
    style = f'fill="{FILLS[kind]}" stroke="{COLOURS[kind]}"'
    return f'<g transform="translate({x} {y})" {style}>{_PERSON}</g>'


def _svg(body: str, width: int, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'stroke-width="1.4">{body}</svg>'
    )
