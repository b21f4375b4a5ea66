"""How the common sources lay out an outcome. To teach the reader another, add a row."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from consurv.cohort.names import key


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
        follow_up=_TCGA_FOLLOW_UP + "|follow_ups_.*",
    ),
    Convention(
        "CDISC ADaM",
        time="aval",
        event="cnsr",
        unit_column="avalu",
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
    Convention("REDCap", marker="redcap_.*", follow_up="redcap_(event|repeat)_.*|.*_complete"),
)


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
