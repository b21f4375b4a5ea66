"""What a reader must know before trusting a result, and how a result introduces itself."""

import html
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """Plain text that may quote the user's own. It is escaped where it is shown."""

    topic: str  # a fixed word for programs to go by, such as "leak" or "few events"
    text: str
    serious: bool = True  # a warning; otherwise a note

    def __str__(self) -> str:
        return self.text


class Summarised:
    """A result that prints as a few lines, and shows as a table in a notebook.

    A dataclass must be declared with `repr=False` to keep this.
    """

    def summary(self) -> dict[str, str]:
        """Its main facts, by label."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join([type(self).__name__, *(f"  {a}: {b}" for a, b in self._rows())])

    def _repr_html_(self) -> str:
        # Notebooks would read text between dollar signs as mathematics.
        style = 'class="tex2jax_ignore mathjax_ignore"'
        left = 'style="text-align: left"'
        rows = "".join(
            f"<tr><th {left}>{html.escape(label)}</th><td {left}>{html.escape(text)}</td></tr>"
            for label, text in self._rows()
        )
        return f"<table {style}><caption>{type(self).__name__}</caption>{rows}</table>"

    def _rows(self) -> list[tuple[str, str]]:
        notices: Sequence[Notice] = getattr(self, "notices", ())
        warnings = [("Warning", one.text) for one in notices if one.serious]
        notes = [("Note", one.text) for one in notices if not one.serious]
        return [*warnings, *self.summary().items(), *notes]
