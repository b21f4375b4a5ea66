"""A button whose HTML file always equals the screen.

An ordinary download is made from the run that drew its button, and so would miss a value that was
typed but not yet entered. Here the click starts a run, and that run hands the browser the file.
"""

import base64
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

_WANTED = "fresh-download"
_SAVE = """<script>{{ // {nonce}
const bytes = Uint8Array.from(atob("{data}"), letter => letter.charCodeAt(0));
const link = document.createElement("a");
link.href = URL.createObjectURL(new Blob([bytes], {{type: "text/html"}}));
link.download = "{name}";
link.click();
setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}}</script>"""


def button(label: str, name: str, **options: Any) -> None:
    """`name` is the file's, and never a user's text."""
    # Not the button's own value, which is lost if another change cuts its run short.
    st.button(label, on_click=lambda: st.session_state.update({_WANTED: name}), **options)


def hand_over(make: Callable[[], bytes] | None) -> None:
    """Call last in a run, with what makes the file of all that it showed, if anything."""
    if make and (name := st.session_state.get(_WANTED)):
        # The nonce makes the browser run the script again for an unchanged file.
        gaps = {"nonce": secrets.token_hex(8), "data": base64.b64encode(make()).decode()}
        st.html(_SAVE.format(name=name, **gaps), unsafe_allow_javascript=True)
    st.session_state.pop(_WANTED, None)
