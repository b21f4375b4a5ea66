"""A published model, its sentences and its form, in one HTML file that makes no request."""

import base64
import html
from typing import Any

import numpy as np

from consurv.cohort.predictor import Predictor
from consurv.documents.templates import TEMPLATES
from consurv.errors import InputError
from consurv.evaluation.horizon import round_ticks
from consurv.matching.columns import flag_words
from consurv.model.tables import tables
from consurv.patient import blanks
from consurv.plots import icons
from consurv.present import risk as words
from consurv.present.origin import about_model
from consurv.present.times import Times
from consurv.study.model import Model
from consurv.study.origin import Origin
from consurv.study.recalibration import TINY
from consurv.words import counted

MOST_PREDICTORS = blanks.MOST_TRIED
CURVE_POINTS = 81


def check_calculator(model: Model) -> Origin:
    """Refuse a model that can give none."""
    if not (model.origin and model.origin.rounded):
        raise InputError(
            "This model was trained by an earlier version, which keeps some patients' own values "
            "in it. Train the study again, and make the calculator from the new one."
        )
    if (count := len(model.reading.predictors)) > MOST_PREDICTORS:
        raise InputError(
            f"A calculator has a field for each predictor, and takes up to {MOST_PREDICTORS}. This "
            f"model has {count:,}. Train a study on fewer, or share the model file instead."
        )
    return model.origin


def calculator_html(model: Model, title: str = "", about: str = "") -> str:
    """`about` is the authors' own account of their patients."""
    origin, model = check_calculator(model), model.published()
    endpoint, predictors = model.reading.endpoint, model.reading.predictors
    end = min(origin.latest_horizon, model.longest_follow_up)
    times, wording = Times(endpoint, min(model.horizon, end), end), words.wording_of(model.reading)
    data = {
        "model": _arithmetic(model),
        "predictors": [_field(predictor) for predictor in predictors],
        "times": [{"when": when, "time": time} for when, time in times.offered.items()],
        "grid": np.linspace(0, end, CURVE_POINTS).tolist(),
        "end": end,
        "sentences": wording.sentences,
        "terms": wording.terms,
        "counts": words.COUNTS,
        "subjects": words.SUBJECTS,
        "percents": [blanks.percent(count / 100) for count in range(101)],
        "words": {
            "unknown": words.value_text(None),
            "total": counted(len(predictors), "predictor"),
        },
        "blanks": {
            "least": blanks.LEAST_GAP,
            "enough": blanks.ENOUGH_GAP,
            "named": blanks.MOST_NAMED,
        },
    }
    span = times.axis.scale(end)
    return TEMPLATES.get_template("calculator/calculator.html").render(
        data=data,
        wording=wording,
        icons=icons,
        kinds=list(words.of_100(0, 0 if endpoint.competing_name else None)),
        title=title.strip() or wording.say("title"),
        about=[*filter(None, about.splitlines()), *about_model(model, origin)],
        notices=model.notices,
        horizon=times.horizon,
        ticks=[(tick / span, f"{tick:g}") for tick in round_ticks(span, times.axis.unit)],
        time_title=html.unescape(times.axis.title),
    )


def _field(predictor: Predictor) -> dict[str, Any]:
    """A category's choices are a blank, its levels, and one that stands for any other."""
    other = words.OTHER_LEVEL
    while other in predictor.levels:
        other = f"({other})"
    return {
        "name": predictor.name,
        "label": words.field_label(predictor),
        "blank": words.blank_label(predictor),
        "low": predictor.low,
        "high": predictor.high,
        "choices": [None, *predictor.levels, other] if predictor.kind == "category" else None,
        "plausible": blanks.plausible_values(predictor),
        "flag": flag_words(predictor, "{value}"),
    }


def _arithmetic(model: Model) -> dict[str, Any]:
    adjusted = model.recalibration and {
        "tiny": TINY,
        **{part: getattr(model.recalibration, part) for part in ("times", "offsets", "slopes")},
    }
    return {
        "estimators": [_packed(tables(one)) for one in model.for_new],
        "recalibration": adjusted,
    }


def _packed(value: Any, name: str = "") -> Any:
    """Arrays as `unpack` in model.js reads them. Knots and times keep every digit."""
    if isinstance(value, dict):
        return {key: _packed(part, key) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_packed(part) for part in value]
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if name in ("knots", "edges") or value.dtype.kind != "f" or not value.ndim:
        return value.tolist()
    return {"shape": value.shape, "bytes": base64.b64encode(value.astype("<f4").tobytes()).decode()}
