"""`consurv list`."""

import json

import click


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(as_json: bool) -> None:
    """List your studies, from the dashboard and from `consurv train`."""
    from consurv_dashboard.workspace import jobs, library
    from consurv_dashboard.workspace.listing import overview

    rows = [overview(entry, jobs.stored_job(entry)) for entry in library.entries()]
    if as_json:
        click.echo(json.dumps({"studies": [vars(row) for row in rows]}, indent=2))
        return
    if not rows:
        click.echo("No studies yet. Make one in the dashboard (`consurv`) or with `consurv train`.")
    for row in rows:
        click.echo(f"{row.id}  {row.name}  [{row.state}]")
        for detail in filter(None, (row.facts, row.problem, row.folder)):
            # A file name may hold control characters, which a terminal would obey.
            click.echo(" " * 14 + "".join(c if c.isprintable() else " " for c in detail))
