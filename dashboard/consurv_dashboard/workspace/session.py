"""What one browser is working on: its cohort, its current study and that study's jobs."""

import contextlib
import importlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from consurv.cohort.records import Choices, Cohort
from consurv.errors import InputError
from consurv.methods import MAIN
from consurv.present.escaping import markdown
from consurv.study import store
from consurv.study.records import Settings, Study
from consurv.words import counted, duration
from consurv_dashboard.workspace import library, memory, visitors
from consurv_dashboard.workspace.jobs import Job
from consurv_dashboard.workspace.library import Entry
from consurv_dashboard.workspace.queues import JOBS, QUEUES, draw_map
from consurv_dashboard.workspace.tasks import Task

# The server starts slow imports on these, so that they never delay the first page.
FIRST_PAGE_SHOWN = threading.Event()
STUDY_WANTED = threading.Event()
_IMPORTING = threading.Lock()

_VISITOR, _ENTRY, _KEY = "session.visitor", "session.entry", "session.key"
_COHORT, _COHORT_IS_NEW, _SOURCE = "session.cohort", "session.cohort is new", "session.source"


def visitor() -> visitors.Visitor:
    if _VISITOR not in st.session_state:
        st.session_state[_VISITOR] = visitors.identify(dict(st.context.cookies))
    return st.session_state[_VISITOR]


def set_cohort(chosen: Cohort | None) -> None:
    """The cohort that the Train page would train on; None while the file has open questions."""
    if chosen is not cohort():
        memory.remember(_COHORT, chosen, per_study=False)
    memory.remember(_COHORT_IS_NEW, _source(chosen) != memory.recall(_SOURCE), per_study=False)


def cohort() -> Cohort | None:
    return memory.recall(_COHORT, per_study=False)


def current() -> Entry | None:
    """This tab's study; after a refresh, the one that this browser opened last."""
    if not st.session_state.get(_ENTRY):
        st.session_state[_ENTRY] = visitor().last_opened()
    entry = library.get(st.session_state[_ENTRY])
    entry = entry if entry and visitor().sees(entry) else None
    memory.enter(visitor().id, entry.id + entry.study_id if entry else "")
    return entry


def begin_page() -> None:
    """A whole page is about to be drawn, and shows no study until it loads one."""
    st.session_state.pop(_KEY, None)


def permit(entry: Entry | None = None) -> Callable[[], bool]:
    """Tells later, in any thread, whether the visitor still sees `entry` or the page's study."""
    who, wanted = visitor(), entry.id if entry else st.session_state.get(_KEY, "").split(":")[0]
    return lambda: not wanted or bool((now := library.get(wanted)) and who.sees(now))


def check_permit() -> None:
    """A part of a page runs again by itself, with the study that it was first given."""
    if not permit()():
        st.rerun()


def choose(entry: Entry, *, by_link: bool = False) -> None:
    """Make `entry` the current study."""
    st.session_state[_ENTRY] = entry.id
    with contextlib.suppress(OSError):  # on a full disk, studies must still open
        visitor().remember(entry, by_link=by_link)
    current()
    memory.remember(_COHORT_IS_NEW, False, per_study=False)


def has_new_cohort() -> bool:
    """Has the Cohort page shown another cohort since the current study was started or opened?"""
    return cohort() is not None and memory.recall(_COHORT_IS_NEW, False, per_study=False)


def cohort_differs(study: Study) -> bool:
    return cohort() is not None and _source(cohort()) != _source(study.cohort)


def job() -> Job | None:
    """The current study's last job."""
    entry = current()
    return JOBS.job(entry) if entry else None


def train(cohort: Cohort, settings: Settings, name: str) -> None:
    """Queue a new study, which becomes the current one."""
    JOBS.check_room(visitor().signature)
    entry = library.add(cohort, name, visitor().signature)
    try:
        JOBS.submit(entry, Task("train", settings=asdict(settings)))
    except InputError, OSError:
        library.remove(entry)
        raise
    choose(entry)
    memory.remember(_SOURCE, _source(cohort))


def add(kind: str, **settings: Any) -> None:
    """Queue work of one of `tasks`' kinds on the current study. `parts.progress` shows the job."""
    JOBS.submit(_finished_entry(), Task(kind, settings))


def add_methods(names: Sequence[str]) -> None:
    """Queue rival methods for the current study."""
    JOBS.submit(_finished_entry(), Task("methods", methods=tuple(names)))


def add_controls() -> None:
    """Queue the shuffled-outcome and raw-feature maps for the current study."""
    add("controls")


def delete(entry: Entry, *, with_folder: bool = False) -> None:
    """Stop its job, and remove it from the disk, the server's caches and this tab."""
    for queue in QUEUES:
        queue.cancel(entry)
    library.remove(entry, with_folder=with_folder)
    memory.forget_study(entry.id)
    st.cache_data.clear()
    st.cache_resource.clear()
    if st.session_state.get(_ENTRY) == entry.id:
        for key in st.session_state:  # whatever pages made of the study
            if not str(key).startswith(("memory.", _VISITOR)):
                del st.session_state[key]


def load(entry: Entry) -> Study:
    """The entry's study, shared between visitors: never change it. InputError if damaged."""
    import_models()
    key = st.session_state[_KEY] = key_of(entry)
    study = _load(key, entry.study_folder)
    if MAIN not in study.maps:
        draw_map(entry)
    return study


def key_of(entry: Entry) -> str:
    """Changes whenever the entry's study does."""
    return f"{entry.id}:{store.revision(entry.study_folder)}"


def import_models() -> None:
    """Import torch and the rest in one thread at a time: two at once can meet half a package."""
    with _IMPORTING:
        importlib.import_module("consurv.study.store.methods")


def study_folder() -> Path:
    return _finished_entry().study_folder


def study_key() -> str:
    """The key for anything cached on the study that `require_study` last gave.

    It is not read from the disk again: a job may have added to the study since.
    """
    check_permit()
    return st.session_state[_KEY]


def require_study() -> Study:
    """The current study, named in a caption. With none, say what to do next and stop the page."""
    entry = _finished_entry()
    try:
        study = load(entry)
    except InputError as error:
        st.error(markdown(error), icon=":material/error:")
        _stop("views/studies.py", "Open another study")
    st.caption(describe(entry, study))
    if study.cohort.reading.endpoint.other_events:
        label = "Train again, with its competing events counted"
        st.page_link("views/train.py", label=label, icon=":material/arrow_forward:")
    if has_new_cohort() and cohort_differs(study):
        st.info(
            "These results belong to the study named above. The cohort now on the Cohort page is "
            "a different one: train on it to see its results.",
            icon=":material/info:",
        )
    return study


def describe(entry: Entry, study: Study) -> str:
    """One line of Markdown that tells this study from any other."""
    reading = study.cohort.reading
    facts = [
        *([] if Path(reading.file_name).stem == entry.name else [reading.file_name]),
        counted(len(study.cohort), "patient"),
        f"outcome: {reading.endpoint.event_name}",
        f"horizon: {duration(study.horizon, reading.endpoint.unit)}",
    ]
    return " · ".join([f"Study **{markdown(entry.name)}**", *map(markdown, facts)])


def _source(cohort: Cohort | None) -> tuple[str, Choices] | None:
    return (cohort.reading.sha256, cohort.reading.choices) if cohort else None


@st.cache_resource(max_entries=6, show_spinner="Opening the study…")
def _load(key: str, _folder: Path) -> Study:
    return store.load_study(_folder)


def _finished_entry() -> Entry:
    entry = current()
    if entry is None:
        if cohort():
            st.info("This page shows the results of a study. Your cohort is ready: train on it.")
            _stop("views/train.py", "Go to Train")
        st.info("This page shows the results of a study. Choose a cohort first, then train on it.")
        if visitor().entries():
            st.page_link("views/studies.py", label="Open a saved study", icon=":material/folder:")
        _stop("views/cohort.py", "Choose a cohort")
    if not entry.finished:
        last = JOBS.job(entry)
        if last and last.active:
            st.info(f"**{markdown(entry.name)}** is training. Its results will appear here.")
            _rerun_when_over(entry)
            _stop("views/train.py", "Watch its progress")
        st.info(f"**{markdown(entry.name)}** did not finish training, so it has no results.")
        _stop("views/train.py", "Start it again")
    return entry


@st.fragment(run_every=1)
def _rerun_when_over(entry: Entry) -> None:
    last = JOBS.job(entry)
    if not (last and last.active):
        st.rerun()


def _stop(page: str, label: str) -> NoReturn:
    st.page_link(page, label=label, icon=":material/arrow_forward:")
    st.stop()
