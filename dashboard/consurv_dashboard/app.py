"""The script that Streamlit runs on every click: the navigation around the chosen page."""

import streamlit as st

from consurv.present.escaping import markdown
from consurv_dashboard.resources import ASSETS
from consurv_dashboard.widgets import SCRIPT, STYLE
from consurv_dashboard.workspace import library, session

SECTIONS = {
    "Build": {"cohort": "table_view", "train": "play_circle"},
    "Explore": {
        "embedding": "scatter_plot",
        "subgroups": "ssid_chart",
        "patient": "person",
        "predictors": "sort",
    },
    "Check": {"performance": "speed", "validate": "fact_check"},
    "Keep": {"report": "description", "studies": "folder"},
}

st.set_page_config(
    page_title="ConSurv",
    page_icon=str(ASSETS / "icon.svg"),
    layout="wide",
    initial_sidebar_state=230,
)
st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
st.html(STYLE)
st.sidebar.html(SCRIPT, unsafe_allow_javascript=True)
session.begin_page()

page = st.navigation(
    {
        section: [
            st.Page(f"views/{name}.py", title=name.capitalize(), icon=f":material/{icon}:")
            for name, icon in icons.items()
        ]
        for section, icons in SECTIONS.items()
    },
    expanded=True,
)

if link := st.query_params.get("link"):
    if shared := library.with_link(link):
        session.choose(shared, by_link=True)
        st.switch_page("views/train.py")  # the study's summary; this also clears the address bar
    st.warning("This link opens no study. It was mistyped or replaced, or the study was deleted.")

if entry := session.current():
    st.sidebar.caption(f"Current study  \n**{markdown(entry.name)}**")
    if entry.finished and page.title not in ("Cohort", "Train", "Studies"):
        session.import_models()

try:
    page.run()
finally:
    session.FIRST_PAGE_SHOWN.set()
