"""The options of the commands that start the dashboard."""

from collections.abc import Callable
from typing import Any

import click

_OPTIONS = [
    click.option(
        "--port",
        type=click.IntRange(1, 65535),
        help="The port to listen on.  [default: the first free one from 8501]",
    ),
    click.option("--no-browser", is_flag=True, help="Print the link without opening it."),
    click.option(
        "--address",
        default="127.0.0.1",
        show_default=True,
        help="The address to listen on. On any but a loopback address, visitors need a secret: "
        "CONSURV_SECRET, or one that is made and printed.",
    ),
    click.option(
        "--public-url",
        metavar="URL",
        help="Where visitors reach the dashboard through a proxy. They need the secret too.",
    ),
]


def server_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
