"""Studies: open, rename, share, export and delete what this browser may see."""

from functools import partial
from urllib.parse import urljoin

import streamlit as st

import consurv
from consurv.errors import InputError
from consurv.methods import COX_MODELS, MAIN
from consurv.present.escaping import markdown
from consurv_dashboard.views.parts.progress import offer_cancel, offer_restart
from consurv_dashboard.widgets import download, kept, show_error, show_notices
from consurv_dashboard.workspace import library, session
from consurv_dashboard.workspace.library import Entry
from consurv_dashboard.workspace.listing import overview
from consurv_dashboard.workspace.queues import JOBS

MOST_SHOWN = 20
BADGES = {
    "done": ":green-badge[Finished]",
    "queued": ":blue-badge[Waiting]",
    "running": ":blue-badge[Running]",
    "cancelled": ":gray-badge[Cancelled]",
    "failed": ":red-badge[Failed]",
    "interrupted": ":orange-badge[Interrupted]",
    "damaged": ":red-badge[Cannot be opened]",
    "missing": ":orange-badge[Not found]",
}


@st.dialog("Rename the study", on_dismiss="rerun")
def rename(entry: Entry) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", entry.name, max_chars=library.LONGEST_NAME)
        if st.form_submit_button("Save", type="primary"):
            library.rename(entry, name)
            st.rerun()


@st.dialog("Share the study", on_dismiss="rerun")
def share(entry: Entry) -> None:
    st.markdown(
        f"Anyone who can reach this server and has this link sees all of **{markdown(entry.name)}**"
        ", its patients' rows included. They cannot rename or delete it."
    )
    shown = st.empty()
    if st.button("Replace the link", help="Shuts out everyone who has the old link."):
        library.new_link(entry)
    link = (library.get(entry.id) or entry).link
    if link:
        shown.code(urljoin(st.context.url or "", f"/?link={link}"), None, wrap_lines=True)


@st.dialog("Delete the study?", on_dismiss="rerun")
def delete(entry: Entry) -> None:
    theirs = entry.elsewhere and entry.study_folder.exists()
    place = f" from the folder {markdown(entry.elsewhere)}" if theirs else ""
    st.markdown(
        f"This deletes **{markdown(entry.name)}**, its models and its copy of the patients' data"
        f"{place}. It cannot be undone. The file that the cohort was read from is not touched."
    )
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            session.delete(entry, with_folder=True)
            st.rerun()
        if theirs and st.button("Only take it off the list"):
            session.delete(entry)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()


@st.dialog("Export the model", on_dismiss="rerun")
def export(entry: Entry) -> None:
    if not session.permit(entry)():
        st.rerun()
    session.import_models()
    from consurv.documents.calculator.page import check_calculator
    from consurv.study.store.model_file import model_bytes

    study = session.load(entry)
    methods = [name for name in (MAIN, *COX_MODELS) if name in study.methods]
    chosen = kept(f"export-{entry.id}", MAIN, per_study=False)
    model = study.model(st.radio("Model", methods, horizontal=True, **chosen))
    st.markdown(
        "With the **model file**, another site can predict, validate and recalibrate. The "
        "**calculator** is one web page that works offline. Neither holds patients' rows, though "
        "that is no proof of anonymity."
    )
    show_notices(model.export_notices)
    name = entry.name if model.method == MAIN else f"{entry.name} {model.method}"
    with st.container(horizontal=True):
        download("Model file", partial(model_bytes, model), name, ".consurv", entry=entry)
        try:
            check_calculator(model)
        except InputError as error:
            show_error(error)
        else:
            download("Calculator", partial(consurv.calculator, model), name, ".html", entry=entry)


def show_entry(entry: Entry, is_current: bool) -> None:
    job, mine = JOBS.job(entry), session.visitor().manages(entry)
    row = overview(entry, job)
    badges = [BADGES[row.state]]
    badges += [":gray-badge[Current]"] * is_current + [":gray-badge[Shared with you]"] * (not mine)
    st.markdown(f"**{markdown(entry.name)}** &nbsp; {' '.join(badges)}")
    st.caption(markdown(row.facts))
    if row.problem:
        show_error(row.problem)
    readable = row.state not in ("damaged", "missing")
    with st.container(horizontal=True):
        if readable and st.button("Open", key=f"open-{entry.id}", type="primary"):
            session.choose(entry)
            st.switch_page("views/train.py")
        if job and job.active:
            offer_cancel(entry, job)
        elif job and job.state != "done" and readable and (row.problem or not entry.finished):
            offer_restart(entry, job)
        dialogs = {"Export": export} if readable and entry.finished else {}
        if mine:
            dialogs |= {"Rename": rename, "Share": share, "Delete": delete}
        for label, dialog in dialogs.items():
            if st.button(label, key=f"{label}-{entry.id}"):
                st.session_state["studies.dialog"] = True
                dialog(entry)


def states(entries: list[Entry]) -> list[str | None]:
    return [job.state if job else None for job in map(JOBS.job, entries)]


@st.fragment(run_every=1)
def follow(entries: list[Entry], shown: list[str | None]) -> None:
    # Running the page again would close a dialog under the user's hands.
    if states(entries) != shown and not st.session_state["studies.dialog"]:
        st.rerun()


st.title("Studies")
st.session_state["studies.dialog"] = False
entries, current = session.visitor().entries(), session.current()
if not entries:
    st.info("No studies yet. Each one that you train is saved here.")
    st.page_link("views/cohort.py", label="Choose a cohort", icon=":material/arrow_forward:")
if not session.visitor().is_owner:
    st.caption(
        "This browser sees the studies that it trained or was sent a link to. If you started "
        "ConSurv, the link printed in its terminal shows them all."
    )
if len(entries) > MOST_SHOWN:
    wanted = st.text_input("Find by name", **kept("studies.name", "", per_study=False)).casefold()
    entries = [entry for entry in entries if wanted in entry.name.casefold()]
    st.caption(f"The newest {min(len(entries), MOST_SHOWN)} of {len(entries):,}.")
    entries = entries[:MOST_SHOWN]
before = states(entries)
for entry in entries:
    with st.container(border=True, key=f"study-{entry.id}"):
        show_entry(entry, current is not None and current.id == entry.id)
if {"queued", "running"} & set(before):
    follow(entries, before)
