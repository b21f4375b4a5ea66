"""Adding to a stored study. Each addition is saved whole as soon as it is ready."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from consurv.embedding.alignment import principal_frame, project
from consurv.embedding.neighbours import permutation
from consurv.embedding.patient_map import PatientMap, draw_map
from consurv.errors import InputError
from consurv.evaluation.comparison import extended
from consurv.methods import ABLATIONS, MAIN, METHODS
from consurv.model.learning import learn_features
from consurv.study.cross_validation import MOST_ALIGNED, CrossValidation, folds_of
from consurv.study.progress import OnProgress
from consurv.study.records import RAW_MAP, SHUFFLED_MAP, Study
from consurv.study.run import Reporter, run_methods
from consurv.study.store import load_study, update_study


def add_methods(folder: Path, names: Sequence[str], on_progress: OnProgress) -> None:
    """Run these methods on the study's folds. ConSurv's ablations get their maps too."""
    if unknown := [name for name in names if name not in METHODS]:
        raise InputError(f"There is no method “{unknown[0]}”. Choose from {', '.join(METHODS)}.")
    study, reporter = load_study(folder), Reporter(on_progress)
    folds = folds_of(study)
    names = [name for name in names if name not in study.methods]
    for index, name in enumerate(names):
        start, share = index / len(names), 1 / len(names)
        results, failures = run_methods(folds, [name], reporter, start, 0.7 * share)
        maps = {}
        if name in results and name in ABLATIONS:
            reporter.map(start + 0.7 * share, f"the map of {name}")
            maps[name] = folds.map(results[name])
        methods = study.methods | results
        study = replace(
            study,
            methods=methods,
            failures={key: why for key, why in study.failures.items() if key != name} | failures,
            maps=study.maps | maps,
            comparison=extended(
                study.comparison, folds.held_out_by_method(methods), study.settings.seed
            ),
        )
        update_study(study, folder)


def add_map(folder: Path, on_progress: OnProgress) -> None:
    """Draw the map of a study that was saved without it."""
    study = load_study(folder)
    if MAIN not in study.maps:
        update_study(with_map(study, on_progress), folder)


def with_map(study: Study, on_progress: OnProgress = lambda progress: None) -> Study:
    if MAIN in study.maps:
        return study
    Reporter(on_progress).map(0.0)
    return replace(study, maps={MAIN: folds_of(study).map(study.methods[MAIN])} | study.maps)


def add_controls(folder: Path, on_progress: OnProgress) -> None:
    """Add the map of the same study on shuffled outcomes, and that of the raw features."""
    study, reporter = load_study(folder), Reporter(on_progress)
    cohort = study.cohort
    order = permutation(len(cohort), np.random.default_rng([study.settings.seed, 1]), cohort.group)
    shuffled = replace(cohort, outcome=cohort.outcome.take(order))
    folds = CrossValidation.deal(shuffled, study.settings, study.horizon)
    result = folds.run(MAIN, partial(reporter.fold, "on shuffled outcomes", 0.0, 0.5))
    reporter.map(0.5, "the map of shuffled outcomes")
    maps = {SHUFFLED_MAP: folds.map(result)}
    reporter.map(0.75, "the map of the raw features")
    maps[RAW_MAP] = raw_map(study)
    update_study(replace(study, maps=study.maps | maps), folder)


def raw_map(study: Study) -> PatientMap:
    """The network's inputs, made without the outcome and mapped as its embedding is."""
    cohort = study.cohort
    features = learn_features(cohort.predictors, None, "rank")
    inputs = features.transform(cohort.predictors)
    frame = principal_frame(inputs[:: -(-len(inputs) // MOST_ALIGNED)])
    points = project(inputs, frame)
    seed, risk = study.settings.seed, study.held_out_risk()
    return draw_map(points, frame[None], cohort.outcome, seed, risk, cohort.group)
