"""One hundred people as a picture. Filled and hollow figures differ without their colours."""

from consurv.plots import theme

COLUMNS = 20
_PERSON = (
    '<circle cx="10" cy="6.5" r="4.2"/>'
    '<path d="M3.5 27v-8.5a5.5 5.5 0 0 1 5.5-5.5h2a5.5 5.5 0 0 1 5.5 5.5V27z"/>'
)
_FILLED = f'fill="{theme.colour(0)}" stroke="{theme.colour(0)}"'
_HOLLOW = f'fill="white" stroke="{theme.colour(1)}"'


def icon_array(filled: int) -> str:
    """SVG of 100 figures, of which the first `filled` are filled. They count off in tens."""
    people = []
    for index in range(100):
        row, column = divmod(index, COLUMNS)
        x, style = 20 * column + 8 * (column // 10), _FILLED if index < filled else _HOLLOW
        people.append(f'<g transform="translate({x} {32 * row})" {style}>{_PERSON}</g>')
    return _svg("".join(people), 20 * COLUMNS + 8, 32 * (100 // COLUMNS))


def icon(filled: bool) -> str:
    """SVG of one figure, for the key."""
    return _svg(f"<g {_FILLED if filled else _HOLLOW}>{_PERSON}</g>", 20, 30)


def _svg(body: str, width: int, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'stroke-width="1.4">{body}</svg>'
    )
