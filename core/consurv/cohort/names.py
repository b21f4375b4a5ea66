"""What a column's name says: a duration, a status, an identifier, and of which endpoint.

A name has a role only if all of it is made of the words below. So "OS_MONTHS" and "rfstime" are
durations, while "ER Status", "age_years" and the gene "OS9" are nothing.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

# Endpoint -> the words that name it. The more particular come first.
_ENDPOINT_WORDS = {
    "death from the disease": "dss css bcss diseasespecific causespecific cancerspecific",
    "progression or death": "pfs progressionfree",
    "progression": "pfi ttp progression progressed",
    "recurrence or death": "dfs diseasefree",
    "recurrence": "dfi rfi recurrence recurred recur relapse relapsed",
    "recurrence (as the file defines it)": "rfs recurrencefree relapsefree",
    "distant metastasis": "dmfs drfs mfs metastasisfree",
    "the event": "efs eventfree ttf lrfs",
    "death": "os overall death dead died deceased vital mortality alive dth",
}
_UNIT_WORDS = {
    "hours": "hours hour hrs",
    "days": "days day",
    "weeks": "weeks week wks",
    "months": "months month mos mths mo",
    "years": "years year yrs yr",
}
_WORDS = {
    **{w: ("endpoint", name) for name, words in _ENDPOINT_WORDS.items() for w in words.split()},
    **{w: ("unit", unit) for unit, words in _UNIT_WORDS.items() for w in words.split()},
    **{w: ("time", w) for w in ["time", "times", "tte", "tstop", "stop"]},
    **{w: ("length", w) for w in ["duration", "length", "len", "period", "interval"]},
    **{w: ("follow", w) for w in ["followup", "fup", "fu", "fol", "contact", "observation", "obs"]},
    **{w: ("survival", w) for w in ["survival", "surv"]},
    **{w: ("status", w) for w in ["status", "stat", "event", "outcome", "label", "delta"]},
    **{w: ("censor", w) for w in ["censored", "censoring", "censor", "cens", "cnsr", "survived"]},
    **{w: ("flag", w) for w in ["indicator", "ind", "flag", "yn", "observed", "occurred", "is"]},
    **{w: ("filler", w) for w in ["to", "of", "or", "at", "in", "last", "patients", "patient"]},
    **{w: ("filler", w) for w in ["allcause", "distant", "local", "until", "total", "recode"]},
}
_ANY_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
# The longest word that leaves a word after it: "relapsedays" does not begin with "relapsed".
_WORD = re.compile(rf"(?:{_ANY_WORD})(?={_ANY_WORD}|$)")
_INITIALLED = re.compile(r"[a-z](time|stat)")  # R's "rtime", "pstat": one endpoint of several
_OPPOSITE = re.compile(r"alive|living|surviv(ed|or)|cens(or|$|_)|cnsr|^surv(ival)?$|free$|lost")
_GENERAL = ("time", "unit", "length", "status", "flag", "filler")
# Words that leave an event's name as plain as it was: "died_of_cancer", "had_event", "status2".
_QUALIFIER = re.compile(
    r"(?:^|_)(?:ha[sd]|any|all|cause|from|cancer|disease|cvd?|cardiac|primary|binary|bin|final)(?=_|$)"
    r"|\d+_?(?:d|days?|m|mo|months?|y|yrs?|years?)?(?=_|$)"
)
_A_SURVIVAL = re.compile(r"(^|_)(os|[a-z]{1,2}[fs]s|surv\w*)(_|\d|$)")
_CODING = re.compile(r"[(\[][^)\]]*([=:]|0\W+1|1\W+0|y(es)?/no?)[^)\]]*[)\]]", re.IGNORECASE)
_OTHER_EVENTS = re.compile(r"fail(ed|ure)?|events|metastasis|transplant(ed)?|competing(_\w+)?")
_DEATH_ABROAD = re.compile(
    r"(^|_)(muert[eo]|fallec\w+|defunci\w+|exitus|[oó]bito|mort[eo]|decesso"
    r"|d[eé]c[eè]s|d[eé]c[eé]d[eé]|zgonu?|d[øö]d(s\w+)?|смерт[ьи]"
    r"|tod(es\w+)?|sterbe\w+|(ver|ge)storben|overl(eden|ijden\w*))(_|$)|死亡"
)
_EVENT_NAMES = {"recurrence (as the file defines it)": "the event"}

_PERSON = "patient|pat|pt|subject|subj|participant|person|case|record|donor|individual"
# Best first: a patient may have several samples.
_IDENTIFIERS = [
    re.compile(pattern)
    for pattern in (
        r"usubjid|bcr_patient_barcode|(cases_|case_)?submitter_id",
        rf"(unique_)?({_PERSON})_?(id|identifier|number|num|no|nr|code|barcode)|id_({_PERSON})|pid|mrn",
        r"id|id_?n(o|r|um|umber)|patient|subject|participant|eid|seqn|seqno|study_?(id|number|no)",
        r"sample(_?(id|name|barcode))?|barcode|rownames",
    )
]
_ANY_IDENTIFIER = re.compile(
    r"(.*_)?(id|uuid|guid|barcode|identifier|accession|mrn)|id_.*|(row|obs)(_?(names?|num\w*|no))?"
    r"|index|rownames?|case|unnamed_\d+|column_?1|.*_(no|nr|key)"
)
_LATER = re.compile(
    r"(^|_)(deaths?|died|dead|deceased|vital_status|follow_?up|fu|survival|surv|censor\w*|os|pfs"
    r"|dfs|rfs|dss|last_(contact|known|seen|visit|alive)|lost_to|recurrence|relapsed?|progression"
    r"|cod|outcome|best_(overall_)?response)(_|$)"
)
_EARLIER = re.compile(
    r"(^|_)(history|hx|prior|previous|past|family|donor|father|mother|baseline|risk|score|predicted"
    r"|expected|ligand|programmed|cell|signature|box|os_9|5_?fu|before|enrol\w*|entry)(_|$)"
)
_ENTRY = re.compile(
    r"(t_?|time_?|age_?(at_)?)?(start|entry|enter|entrada|entree|eintritt|ingresso|trunc\w*)"
    r"(_?(time|age|days?|weeks?|months?|years?))?|t0|time[01]"
)
_AGE = re.compile(
    r"(^|_)(age(at\w+|in|out|exit|entry|death|last|\d+)?|edad|idade|alter|leeftijd|âge|età)(_|$)"
)
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_NOT_A_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Role:
    """What a name says about an outcome column."""

    kind: Literal["time", "status"]
    endpoint: str | None = None
    vague: bool = False  # "duration", "years", "rtime": fits, but would fit much else


@lru_cache(maxsize=2**17)
def key(name: str) -> str:
    """The name in lower case with single underscores: "OS.time" is "os_time"."""
    return _NOT_A_WORD.sub("_", _CAMEL.sub("_", name.replace("'s", "")).lower()).strip("_")


@lru_cache(maxsize=2**17)
def role(name: str) -> Role | None:
    """The role that `name` announces, if any."""
    letters = key(name).replace("_", "")
    if _INITIALLED.fullmatch(letters):
        return Role("time" if letters.endswith("time") else "status", vague=True)
    words = _WORD.findall(letters)
    if not words or "".join(words) != letters or words[0] in ("in", "at", "to", "of", "or"):
        return None  # the last: "iNOS" is no overall survival
    kinds = {_WORDS[word][0] for word in words}
    named = {_WORDS[word][1] for word in words if _WORDS[word][0] == "endpoint"}
    endpoint = next((name for name in _ENDPOINT_WORDS if name in named), None)
    if endpoint in ("recurrence", "progression") and "death" in named and "overall" not in words:
        endpoint += " or death"
    if kinds & {"time", "unit", "length"}:
        if {"year", "month", "day"} & set(words) and {"of", "at"} & set(words):
            return None  # "year_of_death" is a date
        plain = not kinds & {"time", "follow", "survival", "status", "endpoint", "censor"}
        return Role("time", endpoint, vague=plain)
    if kinds & {"status", "censor", "endpoint"}:
        return Role("status", endpoint)
    if {"followup", "fup"} & set(words) or words == ["len", "fol"]:
        return Role("time")
    return Role("time", vague=True) if "survival" in kinds else None


def names_one_of_several(name: str) -> bool:
    """Whether the name is a time or status with an endpoint's initial, as in "rtime"."""
    return bool(_INITIALLED.fullmatch(key(name).replace("_", "")))


def names_the_opposite(name: str) -> bool:
    """Whether 1 under this name, or this description of a column, may mean no event."""
    return bool(_OPPOSITE.search(key(name)))


def names_an_event(name: str) -> bool:
    """Whether 1 or "yes" under this name surely means that an event happened."""
    bare = _bare(name)
    if names_the_opposite(name):
        return False
    # "os_5y" may well say who survived.
    plain = bare if _A_SURVIVAL.search(bare) else _QUALIFIER.sub("_", bare)
    own = role(bare) or role(plain)
    return bool(own and own.kind == "status") or bool(_OTHER_EVENTS.fullmatch(bare))


def _bare(name: str) -> str:
    """The name's key without a coding such as "(1=yes)"."""
    return key(_CODING.sub("", name))


def endpoint_of(name: str) -> str | None:
    """The endpoint that a time, a status or a date is named for."""
    found = role(re.sub("date(_of)?", "", _bare(name)))
    return found.endpoint if found else None


def names_death(name: str) -> bool:
    """Whether the column is named for death from any cause, in English or a common language."""
    if names_the_opposite(name):
        return False
    own = key(name)
    foreign = bool(_DEATH_ABROAD.search(own)) and own.count("_") < 3 and not _EARLIER.search(own)
    return endpoint_of(name) == "death" or foreign


def _stem(name: str) -> set[str]:
    """The words of a name that say which endpoint it is of: "surv" in "surv_months"."""
    own = key(name)
    if found := _INITIALLED.fullmatch(own.replace("_", "")):
        return {found[0][0]}
    words = _WORD.findall(own.replace("_", "")) if role(name) else own.split("_")
    return {word[:4] for word in words if _WORDS.get(word, ("",))[0] not in _GENERAL}


def belong_together(time: str, status: str) -> bool:
    """Whether two names speak of the same endpoint: "OS_MONTHS" and "dead", "rtime" and "recur"."""
    ends = endpoint_of(time), endpoint_of(status)
    if all(ends):
        return ends[0] == ends[1]
    own, other = _stem(time), _stem(status)
    if names_one_of_several(time):
        return own == {word[0] for word in other}
    return bool(own and other) and (own <= other or other <= own)


def plain_pair(time: str, status: str) -> bool:
    """Whether the names are as bare as "time" and "status"."""
    return not (_stem(time) or _stem(status))


def event_name_of(endpoint: str) -> str:
    """The event of an endpoint as a noun. Files differ on whether relapse-free counts deaths."""
    return _EVENT_NAMES.get(endpoint, endpoint)


def unit_in(name: str) -> str | None:
    """The unit of time that a duration's name or a user's word gives."""
    words = key(name).split("_")
    if role(name):
        words = _WORD.findall("".join(words))
    units = {_WORDS[word][1] for word in words if _WORDS.get(word, ("",))[0] == "unit"}
    return units.pop() if len(units) == 1 else None


def unit_meant(word: str | None) -> str | None:
    """The user's unit in its usual spelling: "Month" and "m" are "months"."""
    initials = {unit[0]: unit for unit in _UNIT_WORDS}
    return (unit_in(word) or initials.get(word.lower(), word)) if word else None


@lru_cache(maxsize=2**17)
def patient_id_rank(name: str) -> int | None:
    """How surely the name is that of the patient's identifier: 0 is surest, None is not at all."""
    own = key(name)
    return next((rank for rank, form in enumerate(_IDENTIFIERS) if form.fullmatch(own)), None)


def names_identifier(name: str) -> bool:
    """Whether the name is that of an identifier of anything, or of a row number."""
    return patient_id_rank(name) is not None or bool(_ANY_IDENTIFIER.fullmatch(key(name)))


def names_follow_up(name: str) -> bool:
    """Whether the name speaks of what became of the patient, as "cause_of_death" does."""
    return bool(_LATER.search(key(name))) and not _EARLIER.search(key(name))


def names_age(name: str) -> bool:
    return bool(_AGE.search(key(name)))


def names_entry(name: str) -> bool:
    """Whether the name is that of the time at which a row's follow-up begins."""
    return bool(_ENTRY.fullmatch(key(name)))
