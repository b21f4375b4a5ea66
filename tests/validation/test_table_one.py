import numpy as np
import pandas as pd
import pytest

import consurv
from tests.simulate import as_cohort, as_competing_cohort, clinical_cohort, competing_cohort

FRAME = clinical_cohort(200).assign(
    edema=np.resize([0, 0, 0, 0, 0, 0, 0, 0.5, 0, 1], 200),
    nodes=np.r_[np.zeros(170), np.arange(1, 31)],
    rare=["yes"] * 3 + ["no"] * 197,
)


def table(**options):
    found = consurv.table_one(as_cohort(FRAME), **options)
    found["Characteristic"] = found["Characteristic"].replace("", None).ffill()
    return found.set_index(["Characteristic", "Level"])


def test_each_group_is_described_as_pandas_would():
    found = table(by="treated")
    assert "treated" not in found.index.get_level_values(0)
    for level, group in FRAME.groupby("treated"):
        column, late = found[f"treated: {level}"], (group["stage"] == "III").sum()
        assert column["Patients", ""] == str(len(group))
        assert column["stage", "III"] == f"{late} ({late / len(group):.1%})"
        low, median, high = group["age"].quantile([0.25, 0.5, 0.75])
        assert column["age", "median (quartiles)"] == f"{median:g} ({low:g} to {high:g})"
    ages = FRAME.groupby("treated")["age"]
    gap = np.ptp(ages.mean()) / np.sqrt(ages.var(ddof=0).mean())
    assert found["Standardised difference"]["age", "median (quartiles)"] == f"{gap:.2f}"


def test_codes_and_mostly_constant_numbers_are_counted():
    found = table()["All patients"]
    assert found["edema"].to_dict() == {"0": "160 (80.0%)", "0.5": "20 (10.0%)", "1": "20 (10.0%)"}
    assert found["nodes"].to_dict() == {"0": "170 (85.0%)", "not 0": "30 (15.0%)"}


def test_a_number_the_status_or_a_column_left_out_can_split():
    assert list(table(by="age", cuts=[65]))[1:3] == ["age: < 65", "age: ≥ 65"]
    assert table(by="death")["death: event"]["Patients", ""] == str(FRAME["death"].sum())
    assert "stage: I" in consurv.table_one(as_cohort(FRAME, exclude=("stage",)), "Stage")
    with pytest.raises(consurv.InputError, match='Did you mean "stage"'):
        table(by="stag")


def test_rounding_leaves_no_way_back_to_a_small_count():
    rounded = table(by="treated", exact=False).iloc[:, :3]
    assert rounded.loc["rare"].stack().str.fullmatch(r"<5|0|about \d+0 \(\d+%\)").all()
    assert rounded.loc["stage"].equals(table(by="treated").loc["stage"].iloc[:, :3])
    withheld = table(by="rare", exact=False)
    assert list(withheld) == ["All patients", "rare: no"]
    assert withheld["rare: no"][[("Patients", ""), ("stage", "I")]].str.startswith("about").all()


def test_competing_events_have_their_own_row():
    frame = competing_cohort(200)
    found = pd.Series(*consurv.table_one(as_competing_cohort(frame)).to_numpy().T[[2, 0]])
    assert found["Competing events"].startswith(f"{(frame['status'] == 2).sum()} (")
    assert "Median survival" not in found
