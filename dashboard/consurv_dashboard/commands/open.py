"""`consurv open`."""

from typing import Any

import click

from consurv_dashboard.commands.server_options import server_options


@click.command("open")
@click.argument("study")
@server_options
def command(study: str, **options: Any) -> None:
    """Open a study in the dashboard.

    STUDY is a name or id from `consurv list`, or a folder made by `consurv train`.
    """
    from consurv.study import store
    from consurv_dashboard.server.launch import serve
    from consurv_dashboard.workspace import library

    entry = library.find(study)
    if entry.finished:
        store.read_summary(entry.study_folder)  # a damaged study is refused here, with the reason
    serve(link=entry.link or library.new_link(entry).link, **options)
