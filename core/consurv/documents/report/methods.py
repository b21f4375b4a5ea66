"""The cohort, the methods and the commands, filled in from what the study really ran."""

import shlex
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from consurv.cohort.screening.screen import OUTCOME
from consurv.cohort.table import FRAME_NAME
from consurv.documents.report.blocks import Blocks, Bullets, Command, Table, sentences
from consurv.documents.report.contents import Contents, default_equation
from consurv.documents.report.summary import cohort_in_words
from consurv.evaluation.verdict import WIDENING, WIDENING_NEAR_CHANCE
from consurv.inference.added_value import AddedValue
from consurv.methods import COX_MODELS, MAIN
from consurv.model.description import describe_model
from consurv.present import sample_size
from consurv.present.centres import centres_options
from consurv.present.cohort import as_options, origin_in_words, patient_flow
from consurv.present.cohort_tables import GAP, GAP_HELP, ROUNDING_HELP
from consurv.present.study import settings_options
from consurv.present.validation import validation_options
from consurv.study.records import FOLDS
from consurv.validation.centres import LeftOut
from consurv.validation.differences import MOST_DESCRIBED
from consurv.validation.external import Validation
from consurv.validation.updating import Update
from consurv.words import counted, listed

_COX = {
    "CoxPH": "Cox regression with linear effects (CoxPH)",
    "Spline Cox": "Cox regression with restricted cubic splines (Spline Cox)",
}


def patients(contents: Contents) -> Blocks:
    reading, table = contents.study.cohort.reading, contents.table_one
    some = f" (the first {MOST_DESCRIBED} predictors)" * (len(reading.predictors) > MOST_DESCRIBED)
    by = f", by {contents.table_one_by}" if contents.table_one_by else ""
    notes = (
        "Percentages are of all the patients in a column, those with a blank included. Median "
        "follow-up is by reverse Kaplan-Meier.",
        GAP_HELP * (GAP in table),
        f"{ROUNDING_HELP} Medians are rounded, and rare levels are not named."
        * (not contents.exact),
    )
    yield Table(table, f"Baseline characteristics{some}{by}.", (sentences(*notes),))
    yield Table(patient_flow(reading), "From the file to the analysis.")


def outcome(contents: Contents) -> Blocks:
    cohort, scores = contents.study.cohort, contents.study.scores[MAIN]
    endpoint = cohort.reading.endpoint
    yield sentences(
        f"The outcome is the time to {endpoint.event_name}.",
        endpoint.definition,
        "All other patients are censored.",
        f"Times are in {endpoint.unit}." if endpoint.unit else "The file states no time unit.",
        origin_in_words(cohort),
    )
    competing = f"{scores.competing_events:,} a competing event, " * bool(endpoint.competing_name)
    yield (
        f"The horizon is {contents.when}. By then {counted(scores.events, 'patient')} had had the "
        f"event, {competing}{scores.event_free:,} were known to be event-free, and the rest had "
        "been censored."
    )


def predictors(contents: Contents) -> Blocks:
    reading = contents.study.cohort.reading
    names = [predictor.name for predictor in reading.predictors]
    yield f"Used ({len(names):,}): {listed(names, most=MOST_DESCRIBED)}."
    if coded := [predictor.name for predictor in reading.predictors if predictor.codes]:
        yield f"Codes for an unknown value, such as 999, were read as blank in {listed(coded)}."
    by_reason: dict[str, list[str]] = {}
    for name, reason in reading.excluded.items():
        if reason != OUTCOME:
            by_reason.setdefault(reason, []).append(name)
    if by_reason:
        yield "Left out, with the reason:"
        yield Bullets(tuple(f"{listed(own, most=40)}: {why}." for why, own in by_reason.items()))


def size(contents: Contents) -> Blocks:
    lead = sentences(sample_size.finding(contents.size), sample_size.assumption(contents.size))
    rows = sample_size.criteria(contents.size).items()
    table = pd.DataFrame(rows, columns=["Criterion", "Patients needed"])
    yield Table(table, "The least sample size by each of Riley's criteria.", lead=lead)


def methods(contents: Contents) -> Blocks:
    study, when = contents.study, contents.when
    cohort, competing = study.cohort, study.cohort.outcome.causes > 1
    event, repeats = cohort.reading.endpoint.event_name, study.comparison.method(MAIN).repeats
    yield sentences(
        f"We modelled the time to {event} in {cohort_in_words(contents)}, from "
        f"{counted(len(cohort.reading.predictors), 'predictor')}.",
        "Each patient's clock starts at their entry, and the entry time is a predictor."
        * (cohort.entry is not None),
        describe_model(study.settings.contrast)
        if study.trained_in_format > 1
        else "The study was trained by an earlier version of ConSurv (Lee, Park and Lee, NeurIPS "
        "2024), a discrete-time hazard network with an outcome-weighted contrastive term.",
        "No patient was left out of the prediction models for a missing predictor, and no class "
        "was resampled or reweighted.",
        f"The model gives each patient's cumulative incidence of {event} and of the competing "
        f"event; the risk by {when} is the first of these then."
        if competing
        else f"The model gives each patient a survival curve; the risk by {when} is one minus its "
        "value then.",
    )
    logs = ", with skewed values as logarithms where that fitted better"
    logs *= study.trained_in_format > 1
    cox = [_COX[name] for name in COX_MODELS if name in study.methods]
    others = [name for name in study.methods if name not in (MAIN, *COX_MODELS)]
    yield sentences(
        f"Internal validation was by {FOLDS}-fold cross-validation, stratified by event and time "
        f"(seed {study.settings.seed}).",
        f"It was done {repeats} times, each with other folds. The C-index and IBS that compare "
        "methods are means over these; all else comes from the first." * (repeats > 1),
        None
        if cohort.group is None
        else f"The patients form {counted(len(np.unique(cohort.group)), 'group')} of related rows; "
        "each stayed in one fold, and intervals allow for them.",
        "Everything that learns from data, including the handling of blanks, scaling and "
        "stopping, was fitted inside each fold, and every measure uses the prediction of the "
        "model that held the patient out.",
        f"The same folds were used for {listed(cox)}, each with a penalty on its coefficients"
        f"{logs}"
        f"{', and with one fit for each cause' * competing}." * bool(cox),
        f"{listed(others)} also ran on those folds." * bool(others),
        f"{listed(study.failures)} failed to give a result." * bool(study.failures),
    )
    guide = (
        "van Geloven et al. (BMJ 2022)" if competing else "McLernon et al. (Ann Intern Med 2023)"
    )
    intervals = "bootstrap" if study.trained_in_format == 1 else "infinitesimal-jackknife"
    yield sentences(
        "Methods were compared by the C-index over the whole follow-up, the integrated Brier score "
        f"(IBS) up to {when}, and D-calibration with its divergence (DDC), with {intervals} "
        "intervals. The verdict rests on the paired difference from the better Cox "
        f"model, whose 95% interval was widened {WIDENING:g} times ({WIDENING_NEAR_CHANCE:g} for a "
        f"C near chance) to allow for the variation of training. At {when} we assessed "
        "discrimination, calibration, overall error and net benefit following "
        f"{guide}, with inverse-probability-of-censoring weights where a measure needs them.",
        "Observed risks are Aalen-Johansen estimates, and the calibration slope and curve use "
        "Fine and Gray's weights." * competing,
        "Concordance counts pairs within a fold, and the calibration slope is stratified by fold.",
    )
    yield sentences(
        f"Hazard ratios come from unpenalised{', cause-specific' * competing} Cox regression on "
        "the patients with no blank in its predictors, with Efron's rule for ties"
        f"{' and errors that are robust within groups' * (cohort.group is not None)}. Proportional "
        "hazards were checked by the score test of Grambsch and Therneau.",
        "Added value is the paired difference in C-index and IBS between a method's fits with and "
        "without the added columns, on the same folds." * bool(contents.of_kind(AddedValue)),
        f"Groups were compared by {"Gray's" if competing else 'the log-rank'} test and by "
        f"restricted means up to {when}." * any(groups.scores for groups in contents.groups),
    )


def repeating(contents: Contents) -> Blocks:
    study = contents.study
    tried: list[Validation | Update] = [*contents.of_kind(Validation), *contents.of_kind(Update)]
    files = {
        one.sha256: one.file_name for one in (study.cohort.reading, *(t.reading for t in tried))
    }
    yield Bullets(
        (
            f"Versions: {', '.join(f'{name} {v}' for name, v in study.versions.items())}",
            f"Seed: {study.settings.seed}",
            *(f"SHA-256 of {name}: {sha256}" for sha256, name in files.items()),
        )
    )
    yield from (Command(shlex.join(["consurv", *line])) for line in _commands(contents))
    yield sentences(
        "The last command writes the model as one file, with which others can predict, validate "
        "and recalibrate.",
        f"“{FRAME_NAME}” stands for a table that was given in Python: save it as a file first."
        * (FRAME_NAME in files.values()),
    )


def _commands(contents: Contents) -> list[list[str]]:
    study, reading = contents.study, contents.study.cohort.reading
    settings = settings_options(replace(study.settings, horizon=study.horizon))
    given = [_as_argument(reading.file_name), *as_options(reading.choices), *settings]
    lines = [["train", *given, "--out", "study"]]
    if others := [name for name in study.methods if name not in (MAIN, *COX_MODELS)]:
        lines.append(["compare", *given, *_each("--method", others)])
    for answer in contents.of_kind(AddedValue):
        sides = [*_each("--over", answer.over), *_each("--add", answer.added)]
        lines.append(["added-value", "study", *sides])
    lines += [["validate", "study", *centres_options(one)] for one in contents.of_kind(LeftOut)]
    for one in contents.of_kind(Validation):
        file = _as_argument(one.reading.file_name)
        lines.append(["validate", "study", file, *validation_options(one)])
    for number, update in enumerate(contents.of_kind(Update), 1):
        options = [*validation_options(update), "--method", update.method]
        file, out = _as_argument(update.reading.file_name), f"recalibrated-{number}.consurv"
        lines.append(["recalibrate", "study", file, *options, "--out", out])
    lines.append(["report", "study", *_report_options(contents), "--out", "report.html"])
    return [*lines, ["export-model", "study", "--out", "model.consurv"]]


def _report_options(contents: Contents) -> list[str]:
    adjustment = contents.adjustment
    return [
        *_each("--by", contents.by),
        *_each("--table-one-by", filter(None, [contents.table_one_by])),
        *_each("--with", adjustment.predictors),
        *_each("--reference", (f"{name}={level}" for name, level in adjustment.reference.items())),
        *_each("--per", (f"{name}={step}" for name, step in adjustment.per.items())),
        *_each("--r-squared", map(str, filter(None, [contents.r_squared]))),
        *["--method", contents.method] * (contents.method != default_equation(contents.study)),
        *["--exact-counts"] * contents.exact,
    ]


def _each(option: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _as_argument(file_name: str) -> str:
    return f"./{file_name}" if file_name.startswith("-") else file_name
