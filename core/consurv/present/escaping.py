"""Keeping users' text as text in pages and plots."""

import html
import re

_MARKUP = re.compile(
    r"""[\\`*\[\]{}<>#|~$&!:@]     # live anywhere
    | (?<![^\W_])_ | _(?![^\W_])   # an underscore is inert inside a word
    | ^[-+=] | (?<=\d)[.)](?=\s|$) # lists and rules
    | (?<=www)\. | (?<=-)-""",
    re.VERBOSE | re.IGNORECASE,
)
# Streamlit makes links, emoji and arrows of text after it has removed the backslashes. An empty
# span in the middle of one prevents that, and adds no character to what is read or copied.
_REWRITTEN = re.compile(
    r"""(?<=\\:)(?=//|\S{1,80}\\:)                # http://..., :smile:
    | (?=\\@) | (?<=www)(?=\\\.)                  # addresses
    | (?<=-)(?=\\[->]) | (?<=[<>~])(?=[-=])       # arrows and dashes""",
    re.VERBOSE | re.IGNORECASE,
)


def markdown(text: object) -> str:
    """`text` on one line, inert in anything Streamlit renders: labels, alerts, captions, ..."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    return _REWRITTEN.sub(":gray[]", escaped)


def plot_label(text: object) -> str:
    """`text`, inert in plotly titles, legends, ticks, hover text and hover templates."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")
