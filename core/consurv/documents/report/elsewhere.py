"""The model in other patients: centres left out, second cohorts, and recalibration."""

from consurv.documents.report.blocks import Blocks, Figure, Heading, Table, sentences, unless_said
from consurv.documents.report.contents import Contents
from consurv.documents.report.performance import curves_figure, horizon_plots, map_figure
from consurv.plots.centres import centres_figure
from consurv.present.centres import describe_centres
from consurv.present.cohort_tables import GAP_HELP
from consurv.present.recalibration import HOW_IT_IS_DONE, describe_recalibration
from consurv.present.validation import describe_validation
from consurv.validation.centres import LeftOut
from consurv.validation.external import Validation
from consurv.validation.updating import Update


def centres(contents: Contents) -> Blocks:
    for result in contents.of_kind(LeftOut):
        account = describe_centres(result, private=not contents.exact)
        yield Heading(account.title)
        yield account.finding
        yield from unless_said(account.notices, contents.study.notices)
        caption = f"{account.title}, with 95% intervals."
        yield Table(account.table, caption, (account.how, account.unscored))
        if len(account.centres) > 1:
            yield Figure(centres_figure(account), caption)


def validations(contents: Contents) -> Blocks:
    if not contents.of_kind(Validation):
        yield "None has been done."
        return
    yield (
        "Each new patient's ConSurv curve is the mean of the curves from the study's five fold "
        "models. Nothing was refitted or recalibrated for these results. Censoring weights come "
        "from the cohort being scored."
    )
    for result in contents.of_kind(Validation):
        account = describe_validation(result, private=not contents.exact)
        name, when = result.reading.file_name, account.when
        yield Heading(account.title)
        yield sentences(account.finding, account.verdict)
        yield sentences(
            result.reading.endpoint.definition,
            "No patient was found in both cohorts." * (not result.in_both),
        )
        yield from unless_said(account.notices, contents.study.notices)
        yield Table(account.flow, f"From {name} to the validation.")
        yield Table(account.differences, f"The study and {name} side by side.", (GAP_HELP,))
        if len(account.unfamiliar):
            note = "These patients were kept, and an unseen level told the model nothing."
            yield Table(account.unfamiliar, f"Values in {name} that the study never saw.", (note,))
        if account.methods is not None:
            yield Table(account.methods, f"Each method in {name}, with 95% intervals.")
        for table in account.measures:
            yield Table(
                table,
                f"Measures at {when} in the study (internal, held out) and in {name} (external), "
                "with 95% intervals.",
            )
        yield from horizon_plots(result.external, when, "in the second cohort")
        caption = "The second cohort by predicted risk."
        yield from curves_figure(contents, result.risk_groups, caption, result.unit)
        yield from map_figure(result.map, when, "Where the second cohort lies on the study's map.")


def recalibrations(contents: Contents) -> Blocks:
    for update in contents.of_kind(Update):
        account = describe_recalibration(update)
        yield Heading(f"{update.method} at {account.title}")
        yield account.finding
        yield from unless_said(account.notices, contents.study.notices)
        caption = (
            f"Calibration in {update.reading.file_name} at {account.when}, with 95% intervals."
        )
        yield Table(account.measures, caption, (HOW_IT_IS_DONE,))
        yield from horizon_plots(account.scores, account.when, "at the new site", decision=False)
