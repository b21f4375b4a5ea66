"""The printable summary's button, whose file always equals the screen.

An ordinary download is made from the run that drew its button, and so would miss a value that was
typed but not yet entered. Here the click starts a run, and that run hands the browser the file.
"""

import base64
import secrets
from collections.abc import Callable

import streamlit as st

_WANTED = "patient.printing"
_SAVE = """<script>{{ // {nonce}
const bytes = Uint8Array.from(atob("{data}"), letter => letter.charCodeAt(0));
const link = document.createElement("a");
link.href = URL.createObjectURL(new Blob([bytes], {{type: "text/html"}}));
link.download = "patient-summary.html";
link.click();
setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}}</script>"""


def print_button() -> None:
    # Not the button's own value, which is lost if another change cuts its run short.
    wanted = {_WANTED: True}
    st.button(
        "Printable summary",
        on_click=lambda: st.session_state.update(wanted),
        icon=":material/print:",
    )


def hand_over(make: Callable[[], bytes] | None) -> None:
    """Call last in a run; with None where it showed no patient."""
    if st.session_state.pop(_WANTED, False) and make:
        # The nonce makes the browser run the script again for an unchanged patient.
        script = _SAVE.format(nonce=secrets.token_hex(8), data=base64.b64encode(make()).decode())
        st.html(script, unsafe_allow_javascript=True)
