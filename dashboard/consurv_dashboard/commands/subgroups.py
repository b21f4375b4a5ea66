"""`consurv subgroups`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

import consurv
from consurv_dashboard.commands.output import STUDY, echo_notices, json_option


@click.command("subgroups")
@click.argument("study", type=STUDY)
@click.option("--by", metavar="COL", help="The column to split by. Default: predicted risk.")
@click.option("--cut", "cuts", multiple=True, type=float, help="Cut a number here. Repeatable.")
@click.option("--reference", metavar="GROUP", help="The group that the others are set against.")
@click.option("--horizon", type=float, help="Of risks and restricted means. Default: the study's.")
@json_option
def command(
    study: Path,
    by: str | None,
    cuts: tuple[float, ...],
    reference: str | None,
    horizon: float | None,
    as_json: bool,
) -> None:
    """Compare what happened in groups of STUDY: medians, restricted means and a test."""
    from consurv.study.store import load_study, read_cohort_of, read_summary

    summary = read_summary(study)
    source = read_cohort_of(study) if by else load_study(study)  # the models are slow to load
    horizon = summary.horizon if horizon is None else horizon
    found = consurv.compare_groups(source, by, cuts=cuts, reference=reference, horizon=horizon)
    echo_notices(found.notices)
    finding = " ".join(found.finding())
    if as_json:
        about = {"by": found.by, "unit": found.endpoint.unit, "finding": finding}
        click.echo(json.dumps(about | asdict(found.comparison), indent=2))
    else:
        table = found.table_in_words().to_string(index=False)
        click.echo("\n\n".join([finding, table, found.legend()]))
