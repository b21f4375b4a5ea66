"""What a published model says of itself: who it was made from, and how well it did."""

from consurv.cohort.labels import UNNAMED_EVENT
from consurv.evaluation.measures import MEASURES
from consurv.evaluation.scores import HorizonScores
from consurv.present.risk import SENTENCES, event_name, wording_of
from consurv.present.scores import on_average
from consurv.study.model import FEWEST_A_LEVEL, Model
from consurv.study.origin import Origin
from consurv.words import counted, duration


def about_model(model: Model, origin: Origin) -> list[str]:
    """Paragraphs for a reader who has nothing but the calculator."""
    endpoint, c_index = model.reading.endpoint, MEASURES["c_index"]
    terms = wording_of(model.reading).terms
    competing = f" and {origin.competing_events:,} {terms.get('had_competing')}"
    paragraphs = [
        f"This {model.method} model was made on {origin.created} from "
        f"{counted(origin.patients, 'patient')}, of whom {origin.events:,} "
        f"{terms['had_event']}{competing * bool(endpoint.competing_name)}. It knows only "
        "patients like them, whose ranges stand beside the fields."
        + f" {endpoint.definition}"
        * (endpoint.event_name == UNNAMED_EVENT),
        f"How well it did in those patients, each predicted by a model trained without them: the "
        f"C-index was {origin.c_index.text(2)}. {c_index.how_to_read} "
        f"{_calibration(model, origin.scores)}",
    ]
    if (adjusted := model.recalibration) and adjusted.scores:
        paragraphs[-1] += " That was before it was adjusted to another site."
        paragraphs.append(f"At that site, cross-validated: {_calibration(model, adjusted.scores)}")
    return [
        *paragraphs,
        "It may do worse in other hospitals or other years. The file holds no patient rows and no "
        f"category that fewer than {FEWEST_A_LEVEL} patients had, which is no proof of anonymity. "
        "Nothing that you enter leaves this device.",
        SENTENCES["research"],
    ]


def _calibration(model: Model, scores: HorizonScores) -> str:
    when = duration(scores.horizon, model.reading.endpoint.unit)
    words, slope = on_average(scores, when, event_name(model.reading), "the model"), scores.slope
    if slope.value is None:
        return words
    return f"{words} The calibration slope was {slope.text(2)}: {MEASURES['slope'].how_to_read}"
