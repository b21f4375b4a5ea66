"""How the common sources lay out an outcome. To teach the reader another, add a row."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort.names import key
from consurv.cohort.numerals import as_text


@dataclass(frozen=True)
class Convention:
    """Column names are regular expressions over `names.key`."""

    name: str
    time: str | None = None
    event: str | None = None
    event_time: str | None = None  # the duration of those with the event, if it is kept apart
    marker: str | None = None  # a column that must be there too, where the others are common
    unit: str | None = None
    unit_column: str | None = None
    other_times: str | None = None  # the other endpoints' durations, in the same unit
    event_value: str | None = None  # if set, every other value is censoring
    endpoint_column: str | None = None  # says which endpoint a row holds
    overall_survival: bool = True
    follow_up: str = ""  # columns recorded after baseline


def _gdc(field: str) -> str:
    """GDC and its copies put the record's type before or after a field's name."""
    return rf"((demographic|diagnoses|patient)_)?({field})(_(demographic|diagnoses))?"


_TCGA_FOLLOW_UP = (
    r".*(new_(tumor|neoplasm)_event|treatment_outcome|therapy_outcome|treatment_success"
    r"|person_neoplasm_cancer_status|last_known_disease_status|form_completion|days_to_last"
    r"|days_to_treatment|disease_response).*|tumor_status|redaction|nte_.*"
)

CONVENTIONS = (
    Convention(
        "cBioPortal",
        time="os_months|overall_survival_months",
        event="os_status|overall_survival_status",
        unit="months",
        follow_up=_TCGA_FOLLOW_UP,
    ),
    Convention(
        "TCGA-CDR and Xena",
        time="os_time",
        event="os",
        marker="bcr_patient_barcode|patient|x_patient|dss_time|pfi_time",
        unit="days",
        other_times="(dss|dfi|pfi|pfs)_time",
        follow_up=_TCGA_FOLLOW_UP,
    ),
    Convention(
        "Xena",
        time="x?_?os",
        event="x?_?os_ind",
        unit_column="x?_?os_unit",
        follow_up=_TCGA_FOLLOW_UP,
    ),
    Convention(
        "GDC",
        time=_gdc("days_to_last_follow_?up|last_contact_days_to"),
        event=_gdc("vital_status"),
        event_time=_gdc("days_to_death|death_days_to"),
        unit="days",
        follow_up=_TCGA_FOLLOW_UP
        + r"|(follow_ups|treatments)_.*|(cases_)?(consent_type|days_to_consent|lost_to_followup)",
    ),
    Convention(
        "CDISC ADaM",
        time="aval",
        event="cnsr",
        unit_column="avalu|param",
        event_value="0",
        endpoint_column="paramcd",
        overall_survival=False,
        follow_up=r"adt[mf]?|ady|avalc|evntdesc|cnsdtdsc|src(dom|var|seq)|a?seq|avisitn?|l?dth.*"
        r"|(trt|tr\d\d|ap\d\d)(edt.*|dur.*)|rfend.*|eo[st].*|dc[a-z]*reas.*|dcdecod|disconfl"
        r"|dsraefl|comp.*fl|lstalvdt|cumdose|avgdd|visnumen|anl\d\dfl",
    ),
    Convention(
        "SEER",
        time="survival_months|srv_time_mon",
        event="vital_status_recode.*|stat_rec",
        unit="months",
        follow_up=r".*(cod_to_site|death_classification|codpub|vsrtsadx|odthclass).*"
        r"|total_number_of_.*_for_patient|sequence_number",
    ),
    Convention(
        "REDCap", marker="redcap_.*|record_id", follow_up="redcap_(event|repeat)_.*|.*_complete"
    ),
)


# GDC lists a patient's recurrences and other cancers on rows of their own: column -> their values.
_OTHER_DIAGNOSES = {
    _gdc("diagnosis_is_primary_disease"): "false|0",
    _gdc("classification_of_tumor"): (
        r"recurrence|progression|metastasis|(prior|subsequent|synchronous) primary"
    ),
}


def later_rows(frame: pd.DataFrame, filtered: list[str]) -> dict[str, np.ndarray]:
    """A mask of the rows that are no baseline, by reason, unless the user filters on that."""
    found = [
        (n, other) for form, other in _OTHER_DIAGNOSES.items() for n in columns_like(form, frame)
    ]
    if any(name in filtered for name, _ in found):
        return {}
    for name, other in found:
        text = as_text(frame[name])
        rows = text.isin([v for v in text.cat.categories if re.fullmatch(other, v.lower())])
        if text.str.lower().isin(["true", "1", "primary"]).any():
            return {"Not the primary diagnosis": rows.to_numpy()}
    return {}


def columns_like(pattern: str | None, columns: Iterable[str]) -> list[str]:
    """The columns whose names fit one of a convention's patterns."""
    if not pattern:
        return []
    form = re.compile(pattern)
    return [name for name in columns if form.fullmatch(key(name))]


def conventions_of(columns: Iterable[str]) -> list[Convention]:
    """The conventions whose outcome columns are all among `columns`."""
    names = list(columns)
    return [
        convention
        for convention in CONVENTIONS
        if all(
            columns_like(pattern, names)
            for pattern in (convention.time, convention.event, convention.marker)
            if pattern
        )
    ]
