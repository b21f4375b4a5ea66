"""Whether a file's outcome is the one that the model predicts."""

from dataclasses import replace

from consurv.cohort.asking import Fork, Reply
from consurv.cohort.records import Choices, Endpoint, Reading
from consurv.matching.mapping import Mapping
from consurv.notices import Notice
from consurv.words import quoted

_UNNAMED = "the event"


def ask_for_entry(model: Reading, choices: Choices) -> None:
    """A model whose clock starts at entry must not be scored on times from the origin."""
    if model.endpoint.entry and not (choices.entry or choices.no_entry):
        raise Fork(
            f"The model's times run from {model.endpoint.clock}, and the file's must too. Which "
            "of the file's columns holds the entry?",
            "entry",
            [Reply("its times already run from entry", {"no_entry": True})],
        )


def with_entry(mapping: Mapping, model: Reading, endpoint: Endpoint) -> Mapping:
    """The file's entry stands for the model's, whatever the two are called."""
    if not (model.endpoint.entry and endpoint.entry):
        return mapping
    return replace(mapping, columns=mapping.columns | {model.endpoint.entry: endpoint.entry})


def endpoint_notices(model: Reading, endpoint: Endpoint, choices: Choices) -> list[Notice]:
    own = model.endpoint
    names = [own.event_name, endpoint.event_name]
    if _UNNAMED in names:  # all there is to go by is the column, which a model file does not keep
        columns = [one.event or one.event_date or "" for one in (model.choices, choices)]
        named = [columns[n] if name == _UNNAMED else name for n, name in enumerate(names)]
        names = columns if columns[0].casefold() == columns[1].casefold() else named
    texts = []
    if all(names) and names[0].casefold() != names[1].casefold():
        texts.append(
            f"The endpoint is called {quoted(names[0])} in the study and {quoted(names[1])} in "
            "the file. The result is valid only if both mean the same event."
        )
    if own.competing_name and not endpoint.competing_name:
        texts.append(
            f"The model allows for {own.competing_name}, but the file shows no competing event. "
            "If such patients are counted as censored there, the observed risk is too high: "
            "give them as competing events."
        )
    if endpoint.competing_name and not own.competing_name:
        texts.append(
            f"The file has a competing event, {endpoint.competing_name}, which the model does not "
            "allow for. Expect its risks to be higher than those observed."
        )
    if endpoint.clock and not own.clock:
        texts.append(
            f"The file's times run from {endpoint.clock}. The result is valid only if that is the "
            "moment from which the model predicts."
        )
    return [Notice("endpoint", text) for text in texts]
