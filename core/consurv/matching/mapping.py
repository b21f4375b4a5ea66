"""What the user says where a second file differs from the model's own."""

from collections import abc
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from consurv.cohort.numerals import number_text
from consurv.cohort.records import Reading
from consurv.errors import InputError
from consurv.words import quoted


@dataclass(frozen=True)
class Mapping:
    columns: dict[str, str] = field(default_factory=dict)  # predictor -> file's column
    # predictor -> file's value, or a band of numbers such as "<=20" -> level (or number, as text)
    levels: dict[str, dict[str, str]] = field(default_factory=dict)
    accept_unseen: tuple[str, ...] = ()  # predictors whose levels really are new


def mapping_of(
    reading: Reading,
    map: abc.Mapping[str, str] | Iterable[str] | None = None,
    map_level: abc.Mapping[str, abc.Mapping[Any, Any]] | Iterable[Iterable[Any]] | None = None,
    accept_unseen: Iterable[str] | None = None,
) -> Mapping:
    """From Python's dictionaries, or from the command's `COL=COL` and `COL VALUE LEVEL`."""
    if not isinstance(map, abc.Mapping):
        names = {predictor.name for predictor in reading.predictors}
        map = dict(_pair(text, names) for text in _several(map))
    triples: Iterable[Any] = map_level or ()
    if isinstance(map_level, abc.Mapping):
        triples = [(name, *pair) for name, own in map_level.items() for pair in own.items()]
    levels: dict[str, dict[str, str]] = {}
    for name, value, level in triples:
        levels.setdefault(name, {})[_text(value)] = _text(level)
    return Mapping(dict(map), levels, tuple(_several(accept_unseen)))


def take_mapping(reading: Reading, options: dict[str, Any]) -> Mapping:
    """Take the matching keywords, or a whole `mapping`, out of a call's options."""
    given = (options.pop(name, None) for name in ("map", "map_level", "accept_unseen"))
    built = mapping_of(reading, *given)
    return options.pop("mapping", None) or built


def mapping_options(mapping: Mapping) -> list[str]:
    """The command-line arguments that give it, not yet quoted for a shell."""
    arguments = []
    for name, column in mapping.columns.items():
        arguments += ["--map", f"{name}={column}"]
    for name, levels in mapping.levels.items():
        for value, level in levels.items():
            arguments += ["--map-level", name, value, level]
    for name in mapping.accept_unseen:
        arguments += ["--accept-unseen", name]
    return arguments


def _pair(text: str, predictors: set[str]) -> tuple[str, str]:
    # A name may itself hold "=", and the model's name may stand on either side.
    pairs = [(text[:i].strip(), text[i + 1 :].strip()) for i, c in enumerate(text) if c == "="]
    if not pairs:
        raise InputError(f"Write the mapping {quoted(text)} as PREDICTOR=FILE_COLUMN.")
    either_way = [*pairs, *((right, left) for left, right in pairs)]
    return next((pair for pair in either_way if pair[0] in predictors), pairs[0])


def _several(texts: Iterable[str] | None) -> Iterable[str]:
    return [texts] if isinstance(texts, str) else texts or ()


def _text(value: Any) -> str:
    return number_text(value) if isinstance(value, float) else str(value)
