"""The report's paragraphs, filled in from what the study really ran."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from consurv.evaluation.verdict import WIDENING, WIDENING_NEAR_CHANCE
from consurv.methods import COX_MODELS, MAIN
from consurv.model.description import describe_model
from consurv.present.cohort import as_options, few_events_warning
from consurv.present.study import settings_options
from consurv.present.validation import validation_options
from consurv.study.records import FOLDS, Study
from consurv.validation.external import Validation
from consurv.words import counted, listed

_COX = {
    "CoxPH": "Cox regression with linear effects (CoxPH)",
    "Spline Cox": "Cox regression with restricted cubic splines (Spline Cox)",
}


def methods(study: Study, when: str) -> list[str]:
    cohort = study.cohort
    data = (
        f"We modelled the time to {cohort.reading.endpoint.event_name} in "
        f"{counted(len(cohort), 'patient')} with {counted(cohort.outcome.events, 'event')}, from "
        f"{counted(len(cohort.reading.predictors), 'predictor')}. {describe_model(study.settings.contrast)} "
        "No patient was left out for a missing predictor, and no class was resampled or "
        f"reweighted. The model gives each patient a survival curve; the risk by {when} is one "
        "minus its value then."
    )
    design = (
        f"Internal validation was by {FOLDS}-fold cross-validation, stratified by event and time "
        f"(seed {study.settings.seed}). Everything that learns from data, including the handling "
        "of blanks, scaling and stopping, was fitted inside each fold, and every result uses the "
        "prediction of the model that held the patient out."
    )
    if cox := [_COX[name] for name in COX_MODELS if name in study.methods]:
        design += (
            f" The same folds were used for {listed(cox)}, with a ridge penalty: a light one or, "
            "below five events for each coefficient, that of greatest marginal likelihood."
        )
    if others := [name for name in study.methods if name not in (MAIN, *COX_MODELS)]:
        design += f" {listed(others)} also ran on those folds."
    if study.failures:
        design += f" {listed(study.failures)} failed to give a result."
    measures = (
        "Methods were compared by Harrell's C over the whole follow-up, the integrated Brier score "
        f"(IBS) up to {when}, and D-calibration with its divergence (DDC), with bootstrap "
        "intervals over patients. The verdict rests on the paired difference from the better Cox "
        f"model, whose 95% interval was widened {WIDENING:g} times ({WIDENING_NEAR_CHANCE:g} for a "
        f"C near chance) to allow for the variation of training. At {when} we assessed "
        "discrimination, calibration, overall error and net benefit following McLernon et al. "
        "(Ann Intern Med 2023), with inverse-probability-of-censoring weights where a measure "
        "needs them. Concordance counts pairs within a fold, and the calibration slope is "
        "stratified by fold."
    )
    return [data, design, measures]


def limits(study: Study, validations: Sequence[Validation]) -> list[str]:
    cohort, put_back = study.cohort, study.cohort.reading.choices.include
    found = [
        None
        if validations
        else "The model has not been tried on another cohort. Cross-validation says how it does "
        "in patients like these, not at another hospital or in another decade.",
        *map(str, cohort.reading.endpoint.notices),
        few_events_warning(cohort),
        f"Columns that are left out by default were put back: {listed(put_back)}. "
        "If one was not known at the start of follow-up, the performance is overstated."
        if put_back
        else None,
        "Every predictor is assumed to be known at the start of follow-up, and censoring to be "
        "unrelated to prognosis. The data cannot prove either.",
        "Blanks are handled by single imputation, so the intervals leave out their uncertainty."
        if cohort.predictors.isna().any(axis=None)
        else None,
        "Intervals for a single model treat its predictions as fixed. They leave out the "
        "variation of training, so they can be somewhat too narrow.",
        "If other predictors, settings or seeds were tried and this study was picked for its "
        "results, those results are optimistic.",
        "The model predicts; it does not explain. It cannot say what a treatment would do.",
    ]
    return [limit for limit in found if limit]


def commands(study: Study, validations: Sequence[Validation], by: Sequence[str]) -> list[str]:
    """Shell lines that rebuild the study, its validations and this report."""
    reading = study.cohort.reading
    settings = settings_options(replace(study.settings, horizon=study.horizon))
    given = [_as_argument(reading.file_name), *as_options(reading.choices), *settings]
    lines = [["train", *given, "--out", "study"]]
    if others := [name for name in study.methods if name not in (MAIN, *COX_MODELS)]:
        lines.append(["compare", *given, *(part for name in others for part in ("--method", name))])
    for validation in validations:
        options = validation_options(validation)
        lines.append(["validate", "study", _as_argument(validation.reading.file_name), *options])
    splits = (part for name in by for part in ("--by", name))
    lines.append(["report", "study", *splits, "--out", "report.html"])
    lines.append(["export-model", "study", "--out", "model.consurv"])
    return [shlex.join(["consurv", *line]) for line in lines]


def _as_argument(file_name: str) -> str:
    return f"./{file_name}" if file_name.startswith("-") else file_name
