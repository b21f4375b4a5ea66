"""The field for an earlier study's R², which the Train and Report pages share."""

from typing import Any

import streamlit as st


def ask_r_squared(**state: Any) -> float | None:
    return st.number_input(
        "Cox-Snell R² from an earlier study",
        value=None,
        step=0.01,
        format="%g",
        placeholder="Not known",
        help="Used only to judge whether there are enough patients.",
        width=280,
        **state,
    )
