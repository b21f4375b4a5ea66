"""Each visitor's uploads and choices, in the server's memory alone, across pages and refreshes.

A tab goes by what was chosen in it, so that two can show different patients. A new or refreshed
tab starts from the visitor's latest choices. Names belong to the current study, unless
`per_study` is false.
"""

import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

HOURS_KEPT = 12

_TAB, _VISITOR, _STUDY = "memory.tab", "memory.visitor", "memory.study"
type _Key = tuple[str, str]  # the study, or "" for any, and the name


@dataclass(eq=False)
class _Shelf:
    items: dict[_Key, tuple[Any, float]] = field(default_factory=dict)  # value, and when it was put

    def __post_init__(self) -> None:
        with _LOCK:
            _SHELVES.add(self)

    def drop(self, unwanted: Callable[[_Key, float], bool]) -> None:
        for key, (_, since) in self.items.copy().items():
            if unwanted(key, since):
                self.items.pop(key, None)


_SHELVES: weakref.WeakSet[_Shelf] = weakref.WeakSet()  # a tab's goes when the tab does
_VISITORS: dict[str, _Shelf] = {}
_LOCK = threading.Lock()


def enter(visitor: str, study: str) -> None:
    """Say whose tab this is, and which study it has open."""
    st.session_state.update({_VISITOR: visitor, _STUDY: study})


def scope(per_study: bool = True) -> str:
    return st.session_state.get(_STUDY, "") if per_study else ""


def recall(name: str, default: Any = None, *, per_study: bool = True) -> Any:
    (tab, visitor), key = _shelves(), (scope(per_study), name)
    if item := tab.items.get(key) or visitor.items.get(key):
        tab.items[key] = item
        return item[0]
    return default


def remember(name: str, value: Any, *, per_study: bool = True) -> None:
    """A widget kept under this name shows the value when it is next drawn."""
    for shelf in _shelves():
        shelf.items[scope(per_study), name] = value, time.time()


def forget(prefix: str, *, per_study: bool = True) -> None:
    """Every name that starts with `prefix`. Their widgets go back to their defaults."""
    study = scope(per_study)
    for shelf in _shelves():
        shelf.drop(lambda key, _: key[0] == study and key[1].startswith(prefix))


def forget_study(study: str) -> None:
    """For every visitor and tab."""
    for shelf in _every_shelf():
        shelf.drop(lambda key, _: key[0].startswith(study))


def forget_old() -> None:
    """For every visitor and tab, whatever has not been changed for `HOURS_KEPT`."""
    oldest = time.time() - HOURS_KEPT * 3600
    for shelf in _every_shelf():
        shelf.drop(lambda _, since: since < oldest)
    for visitor, shelf in _VISITORS.copy().items():
        if not shelf.items:
            _VISITORS.pop(visitor, None)


def _every_shelf() -> list[_Shelf]:
    with _LOCK:
        return list(_SHELVES)


def _shelves() -> tuple[_Shelf, _Shelf]:
    if _TAB not in st.session_state:
        st.session_state[_TAB] = _Shelf()
    tab, visitor = st.session_state[_TAB], st.session_state.get(_VISITOR)
    if visitor and visitor not in _VISITORS:
        _VISITORS[visitor] = _Shelf()
    return tab, _VISITORS.get(visitor or "", tab)
