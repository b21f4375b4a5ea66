"""The documents' templates, which escape all text that they are given."""

from jinja2 import Environment, PackageLoader, StrictUndefined

TEMPLATES = Environment(
    loader=PackageLoader("consurv.documents", ""), autoescape=True, undefined=StrictUndefined
)
