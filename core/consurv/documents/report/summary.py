"""The report's summary and limits. Bad news stands where good news would."""

from collections.abc import Iterator

from consurv.documents.report.blocks import Blocks, Bullets, sentences
from consurv.documents.report.contents import Contents
from consurv.documents.report.effects import what_matters
from consurv.evaluation.comparison import verdict_text
from consurv.evaluation.measures import MEASURES
from consurv.inference.added_value import AddedValue
from consurv.methods import MAIN
from consurv.notices import Notice
from consurv.present import sample_size
from consurv.present.added_value import answer_text
from consurv.present.centres import describe_centres
from consurv.present.recalibration import describe_recalibration
from consurv.present.scores import on_average, slope_concern
from consurv.present.validation import describe_validation
from consurv.validation.centres import LeftOut
from consurv.validation.external import Validation
from consurv.validation.updating import Update
from consurv.words import counted, listed, p_value, quoted


def summary(contents: Contents) -> Blocks:
    study, private = contents.study, not contents.exact
    leading = study.comparison.method(MAIN).c_index
    yield sentences(
        f"The model was developed on {cohort_in_words(contents)}.",
        f"In cross-validation its {MEASURES['c_index'].name.replace(', ', ' over the ')} was "
        f"{leading.text()}." * (leading.value is not None),
        on_average(study.scores[MAIN], contents.when, study.cohort.reading.endpoint.event_name),
    )
    yield from (Notice("concern", text) for text in _concerns(contents))
    yield verdict_text(study.comparison)
    yield what_matters(contents)
    yield from map(answer_text, contents.of_kind(AddedValue))
    for centres in contents.of_kind(LeftOut):
        yield describe_centres(centres, private=private).finding
    for validation in contents.of_kind(Validation):
        account = describe_validation(validation, private=private)
        yield sentences(
            f"It was validated on {validation.reading.file_name} ({account.size}).",
            account.finding,
            slope_concern(validation.scores),
            "Read the warnings under External validation."
            * any(notice.serious for notice in account.notices),
        )
    if not contents.of_kind(Validation):
        yield "It has not been validated on another cohort."
    for update in contents.of_kind(Update):
        finding = describe_recalibration(update).finding
        yield f"Recalibration was tried on {update.reading.file_name}. {finding}"


def cohort_in_words(contents: Contents) -> str:
    cohort = contents.study.cohort
    endpoint, outcome = cohort.reading.endpoint, cohort.outcome
    named = "" if endpoint.event_name == "the event" else f" ({endpoint.event_name})"
    words = f"{counted(len(cohort), 'patient')} with {counted(outcome.events, 'event')}{named}"
    if endpoint.competing_name:
        words += f" and {counted(int(outcome.competing.sum()), 'competing event')}"
        words += f" ({endpoint.competing_name})" * ("competing" not in endpoint.competing_name)
    return words


def _concerns(contents: Contents) -> Iterator[str]:
    """What a reviewer would otherwise have to dig out of a table."""
    study = contents.study
    leading = study.comparison.method(MAIN).measures
    if not contents.size.enough:
        yield sample_size.finding(contents.size)
    if (low := leading["c_index"].low) is not None and low <= 0.5:
        yield "The model does not rank patients clearly better than chance."
    elif (high := study.scores[MAIN].ipa.high) is not None and high < 0:
        yield "The model's risks are further from what happened than one risk for everyone is."
    if slope := slope_concern(study.scores[MAIN]):
        yield slope
    if (p := leading["d_calibration_p"].value) is not None and p < 0.05:
        yield (
            "Over the whole follow-up the predicted curves do not fit what happened "
            f"(D-calibration, p {'' if p < 0.001 else '= '}{p_value(p)})."
        )
    yield from (one.text for one in contents.ratios.notices if one.topic == "few events a term")
    if any(one.predictor is None and one.p < 0.05 for one in contents.ratios.drifts):
        yield "Some hazard ratios change over time, so they are averages: see What matters."
    if wrong := [quoted(one.name) for one in contents.groups if one.misjudged]:
        yield f"The risks are too high or too low in a group of {listed(wrong)}: see Subgroups."


def limits(contents: Contents) -> Blocks:
    study = contents.study
    found = [
        *(notice.text for notice in study.notices if notice.serious),
        sample_size.finding(contents.size) * (not contents.size.enough),
        "The model has not been tried on another cohort. Cross-validation says how it does in "
        "patients like these, not at another hospital or in another decade."
        * (not contents.of_kind(Validation)),
        "Every predictor is assumed to be known at the start of follow-up, and censoring to be "
        "unrelated to prognosis. The data cannot prove either.",
        "Blanks are handled by single imputation in the prediction models, so the intervals leave "
        "out their uncertainty. Hazard ratios leave out patients with a blank."
        * bool(study.cohort.predictors.isna().any(axis=None)),
        "Intervals for a single model treat its predictions as fixed. They leave out the "
        "variation of training, so they can be somewhat too narrow.",
        "No p-value is corrected for the number of tests.",
        "If other predictors, settings or seeds were tried and this study was picked for its "
        "results, those results are optimistic.",
        "The model predicts; it does not explain. It cannot say what a treatment would do.",
    ]
    yield Bullets(tuple(filter(None, found)))
