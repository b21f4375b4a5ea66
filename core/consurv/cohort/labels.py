"""What the values of a status say in words, and the nouns that they give an event."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from consurv.cohort.names import key
from consurv.words import listed

UNNAMED_EVENT = "the event"
UNNAMED_COMPETING = "a competing event"
OTHER_DEATH = "death from other causes"

DEATH = re.compile(r"dead|deceased|died|death|expired")
YES_NO = dict.fromkeys(("1", "yes", "y", "true", "t"), True)
YES_NO |= dict.fromkeys(("0", "no", "n", "false", "f"), False)

_CODED = re.compile(r"(\d+)\s*[:=]\s*(.+)")  # cBioPortal's "1:DECEASED"
_CENSORING = re.compile(
    r"(still_)?(alive|living)(_.*)?|survived|ned|awd|none|ongoing|ltfu|lost(_to_.*)?|withdr\w+"
    r"|((right|admin[a-z]*)_)?censor(ed|ing)?(_.*)?|(event|disease|relapse|progression|death)_?free"
    r"|(no|not)_(event|death|dead|recur\w+|relapsed?|progress\w+|evidence_of_disease)"
    r"|end_of_(study|follow_?up)|emigrat\w+|moved(_away)?|drop(ped)?_?out"
)
_EVENT = re.compile(r"event|fail(ed|ure)|recur(red|rence)|relapsed?|progress(ed|ion)")
_A_DEATH = re.compile(rf"(^|_)({DEATH.pattern}|mortality)(_|$)|^(dod|doo?c|[nt]rm)$")
_NEGATED = re.compile(
    rf"(^|_)(no|not|non|never)_({DEATH.pattern})|death_free|(^|_)(alive|living|censored)(_|$)"
)
_NO_CAUSE = re.compile(r"(^|_)(unknown|unk|missing|undetermined|unspecified|not_known)(_|$)")
_OTHER_CAUSE = re.compile(
    r"(^|_)(others?|unrelated|intercurrent|non(?!_?(hodgkin|small))[a-z]*|not|no|without|free|remission|treatment)(_|$)"
    r"|^(doo?c|[nt]rm)$"
)
_COMPETING = re.compile(
    r"competing(_.*)?|other_causes?|((liver|kidney|renal|lung|heart)_)?transplant(ed|ation)?"
)
_NOUNS = {
    DEATH.pattern: "death",
    "dod": "death from disease",
    "doo?c|other_causes?": OTHER_DEATH,
    "recur(red|rence)|relapsed?": "recurrence",
    "progress(ed|ion)": "progression",
    "transplant(ed|ation)?": "transplant",
}


class Meaning(Enum):
    CENSORING = auto()
    EVENT = auto()  # one that a patient may outlive, such as relapse
    DEATH = auto()
    COMPETING = auto()  # one that is named as not the event: "died of other causes"
    NO_CAUSE = auto()  # a death of unknown cause


def code_and_label(level: str, codes: dict[str, str]) -> tuple[str | None, str]:
    """A level's code, where it has one apart from its label, and that label."""
    coded = _CODED.fullmatch(level)
    return (coded[1], coded[2]) if coded else (codes.get(level), level)


def labels_in_name(name: str) -> dict[str, str]:
    """The coding that a header gives: "Censor (alive=0; dead=1)", "Status 1=dead 0=alive"."""
    words, sign = r"([^\W\d_][^\d=:;,()\[\]]*)", r"\s*[=:]\s*"
    first = re.findall(rf"\b(\d+){sign}{words}", name)
    last = [(code, label) for label, code in re.findall(rf"{words}{sign}(\d+)\b", name)]
    # In "Status: 1=dead", the column's name is no label.
    return {code: label.strip(" /") for code, label in (last if len(last) > len(first) else first)}


def says_death(label: str) -> bool:
    word = key(label)
    return bool(_A_DEATH.search(word)) and not _NEGATED.search(word)


def tells_of(label: str, event: str) -> bool:
    """Whether a label says that this event came first, as "Alive after relapse" does."""
    stem = key(event)[:5]
    return bool(
        re.search(rf"(?<!free)(?<!evidence)_(with|after|following|of|from)_(a_)?{stem}", key(label))
    )


def meaning_of(label: str) -> Meaning | None:
    """What a label says by itself. None for a bare code or an unknown word."""
    word = key(label)
    if _CENSORING.fullmatch(word):
        return Meaning.CENSORING
    if says_death(label):
        if _NO_CAUSE.search(word):
            return Meaning.NO_CAUSE
        return Meaning.COMPETING if _OTHER_CAUSE.search(word) else Meaning.DEATH
    if _COMPETING.fullmatch(word):
        return Meaning.COMPETING
    return Meaning.EVENT if _EVENT.fullmatch(word) else None


def event_named_by(label: str) -> str | None:
    """A status value as a noun: "Died of Disease" is "death from disease". None for a code."""
    label = code_and_label(label, {})[1]
    if not label[:1].isalpha() or label.casefold() in YES_NO or key(label) == "event":
        return None
    for pattern, noun in _NOUNS.items():
        if re.fullmatch(pattern, key(label)):
            return noun
    if cause := re.fullmatch(r"(?:died|dead|death) (?:of|from) (.+)", label, re.IGNORECASE):
        return f"death from {cause[1].lower() if cause[1].istitle() else cause[1]}"
    return None if key(label).startswith("competing") else f"“{label}”"


def competing_named_by(labels: Iterable[str], event_name: str) -> str:
    """One noun for all the values of a status that compete with the event."""
    labels = list(labels)
    nouns = list(dict.fromkeys(map(event_named_by, labels)))
    if all(map(says_death, labels)):
        plain = len(nouns) == 1 and str(nouns[0]).startswith("death from")
        return str(nouns[0]) if plain else competing_death(event_name)
    if None in nouns or len(nouns) > 2:
        return UNNAMED_COMPETING
    return listed(map(str, nouns), "or")


def competing_death(event_name: str) -> str:
    """Death as a noun, where it competes with this event."""
    return OTHER_DEATH if says_death(event_name) else f"death without {event_name}"
