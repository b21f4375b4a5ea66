"""Building a study from a cohort."""

import platform
import secrets
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from time import monotonic

import numpy as np
import torch

from consurv.cohort.records import Cohort
from consurv.embedding.patient_map import lay_out
from consurv.errors import InputError
from consurv.evaluation.comparison import Comparison, compare
from consurv.evaluation.scores import score
from consurv.failures import describe
from consurv.methods import COX_MODELS, MAIN, estimator_class
from consurv.notices import Notice
from consurv.study.checks import check_trainable, study_horizon
from consurv.study.cross_validation import CrossValidation, fit_estimator
from consurv.study.model import MethodResult
from consurv.study.plausibility import too_good
from consurv.study.progress import Loss, OnProgress, Progress
from consurv.study.records import FOLDS, Settings, Study
from consurv.study.repeats import planned_repeats, repeating
from consurv.study.spare_cores import start_helpers

PACKAGES = ("consurv", "torch", "numpy", "pandas", "scipy", "scikit-learn", "umap-learn")
SECONDS_BETWEEN_REPORTS = 0.2


@dataclass
class Reporter:
    """Turns steps into `Progress`, a few times a second at most."""

    report: OnProgress
    losses: tuple[Loss, ...] = ()
    message: str = ""
    reported_at: float = 0.0

    def step(self, fraction: float, message: str) -> None:
        if message != self.message or monotonic() - self.reported_at > SECONDS_BETWEEN_REPORTS:
            self.message, self.reported_at = message, monotonic()
            self.report(Progress(fraction, message, self.losses))

    def fold(self, method: str, start: float, share: float, fold: int, losses: list[Loss]) -> None:
        if method == MAIN:
            self.losses = tuple(losses)
        self.step(start + share * fold / FOLDS, f"Training {method}, fold {fold + 1} of {FOLDS}")

    def repeats(self, fraction: float, folds: CrossValidation) -> None:
        if (count := planned_repeats(folds.cohort, folds.settings)) > 1:
            self.step(fraction, f"Repeating on other folds, {count} times in all, for the verdict")

    def map(self, fraction: float, name: str = "the map") -> None:
        wait = " (the first time after installing, this compiles for about a minute)"
        self.step(fraction, f"Drawing {name}{'' if 'umap' in sys.modules else wait}")


def run_study(
    cohort: Cohort,
    settings: Settings,
    on_progress: OnProgress = lambda progress: None,
    *,
    with_map: bool = True,
) -> Study:
    """Cross-validate ConSurv and both Cox models, draw the map and take the measures."""
    folds, reporter = prepare(cohort, settings), Reporter(on_progress)
    with repeating(folds) as finish_repeats:
        methods = {MAIN: folds.run(MAIN, partial(reporter.fold, MAIN, 0.0, 0.45))}
        rivals, failures = run_methods(folds, COX_MODELS, reporter, start=0.45, share=0.1)
        for name, result in rivals.items():
            whole = fit_estimator(cohort, settings, name, settings.seed)
            methods[name] = replace(result, model=replace(result.model, whole=whole))
        maps = {}
        if with_map:
            reporter.map(0.55)
            maps[MAIN] = folds.map(methods[MAIN])
        reporter.repeats(0.75, folds)
        repeats = finish_repeats()
    reporter.step(0.9, "Measuring held-out performance")
    comparison = compare(
        folds.held_out_by_method(methods), folds.horizon, settings.seed, repeats=repeats
    )
    horizon = folds.horizon
    scores = {
        name: score(folds.held_out(result), horizon, settings.seed)
        for name, result in methods.items()
    }
    return Study(
        id=secrets.token_hex(8),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions={"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
        cohort=cohort,
        settings=settings,
        horizon=horizon,
        fold=folds.fold,
        methods=methods,
        failures=failures,
        maps=maps,
        comparison=comparison,
        scores=scores,
        findings=too_good(folds, methods, comparison),
    )


def compare_all(
    cohort: Cohort, settings: Settings, names: Sequence[str], on_progress: OnProgress
) -> tuple[dict[str, MethodResult], dict[str, str], Comparison, tuple[Notice, ...]]:
    """These methods on a study's folds: results, failures, comparison, findings."""
    folds, reporter = prepare(cohort, settings), Reporter(on_progress)
    with repeating(folds) as finish_repeats:
        results, failures = run_methods(folds, names, reporter, 0, 0.9)
        reporter.repeats(0.9, folds)
        repeats = finish_repeats()
    held_out = folds.held_out_by_method(results)
    comparison = compare(held_out, folds.horizon, settings.seed, repeats=repeats)
    return results, failures, comparison, too_good(folds, results, comparison)


def prepare(cohort: Cohort, settings: Settings) -> CrossValidation:
    check_trainable(cohort, settings)
    try:
        torch.zeros(1, device=settings.device).item()
    except RuntimeError, AssertionError, ImportError:
        raise InputError(
            f"torch cannot use the device “{settings.device}” here. Use “cpu”."
        ) from None
    return CrossValidation.deal(cohort, settings, study_horizon(cohort, settings))


def run_methods(
    folds: CrossValidation, names: Sequence[str], reporter: Reporter, start: float, share: float
) -> tuple[dict[str, MethodResult], dict[str, str]]:
    """Results, and the reason for each method that failed: one failure does not stop the rest."""
    results, failures = {}, {}
    for index, name in enumerate(names):
        each = share / len(names)
        try:
            results[name] = folds.run(
                name, partial(reporter.fold, name, start + index * each, each)
            )
        except Exception as error:
            failures[name] = describe(error)
    return results, failures


def warm_up(with_map: bool = False) -> None:
    """Do what a first study would otherwise wait for; or, `with_map`, what its map would."""
    if with_map:
        lay_out(np.random.default_rng(0).normal(size=(100, 4)), seed=0)
    else:
        start_helpers()
        for name in (MAIN, *COX_MODELS):
            estimator_class(name)
