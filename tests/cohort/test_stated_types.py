"""A column is read as the type that its file states. The files in `typed` are made up."""

import datetime
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from consurv.cohort import table as tables
from consurv.cohort.build import build_cohort
from consurv.cohort.formats.binary import read_format
from consurv.cohort.numerals import to_numbers
from consurv.cohort.records import Choices
from consurv.cohort.table import as_table, read_table
from consurv.questions import Question
from tests.simulate import table_of

FOLDER = Path(__file__).parent / "typed"


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setattr(tables, "read_isolated", read_format)


def values(table, name):
    return [None if pd.isna(value) else value for value in table.frame[name]]


@pytest.mark.parametrize(
    ("file", "column", "expected", "unit"),
    [
        ("r_integer64.rds", "time", [10, None, 300, 400, 50], None),
        ("r_difftime.rds", "time", [10, 20, 300, 400], "days"),
        ("r_time_zone.rds", "last", ["2020-01-10", "2020-02-20", "2020-03-11", "2020-05-10"], None),
        ("r_far_date.rds", "d", ["2020-01-01", None, "2020-01-02", "2020-01-03"], None),
        ("r_declared_missing.rds", "age", [50, None, 60, 61], None),
        ("r_na_level.rds", "f", ["a", None, "b", "a"], None),
        ("r_scaled_column.rds", "z", pytest.approx(np.arange(-1.5, 2) / 1.290994), None),
        ("spss_durations.sav", "time", [30 / 24, 54 / 24, 6 / 24, 100 / 24], "days"),
        ("sas_utf8.xpt", "site", ["Málaga", "Århus Í"], None),
    ],
)
def test_stated_types(file, column, expected, unit):
    table = read_table(FOLDER / file)
    assert values(table, column) == expected
    assert table.unit_of(column) == unit


@pytest.mark.parametrize(
    ("write", "display", "stored", "expected"),
    [
        (pyreadstat.write_dta, "%tdDD/NN/CCYY", 21946, "2020-02-01"),
        (pyreadstat.write_dta, "%-dD_m_Y", 21946, "2020-02-01"),
        (pyreadstat.write_dta, "%tcCCYY_HH:MM", 21946.5 * 86400e3, "2020-02-01T12:00:00"),
        (pyreadstat.write_dta, "%tm", 721, "2020-02-01"),
        (pyreadstat.write_dta, "%tq", 241, "2020-04-01"),
        (pyreadstat.write_dta, "%ty", 2020, 2020),
        (pyreadstat.write_xport, "DDMMYYP10.", 21946, "2020-02-01"),
        (pyreadstat.write_xport, "WORDDATE18.", 21946, "2020-02-01"),
        (pyreadstat.write_xport, "E8601DT19.", 21946 * 86400, "2020-02-01"),
        (pyreadstat.write_xport, "HHMM8.", 36 * 3600, 1.5),
        (pyreadstat.write_xport, "DAYSF.", 21946, 21946),
        (pyreadstat.write_sav, "MOYR8", (141428 + 18293) * 86400, "2020-02-01"),
    ],
)
def test_dates_in_any_display_format(write, display, stored, expected, tmp_path):
    frame = pd.DataFrame({"x": [stored, np.nan], "y": [1.0, 2]})
    write(frame, tmp_path / "file", variable_format={"x": display})
    assert values(read_table(tmp_path / "file"), "x") == [expected, None]


def test_a_workspace_with_a_model_and_a_column_that_cannot_be_read():
    table = read_table(FOLDER / "workspace.rda")
    cohort = build_cohort(table, Choices())
    assert list(cohort.outcome.time) == [5, 8, 12, 20, 33, 41]
    assert cohort.reading.excluded["visits"] == "unreadable, as it is a list"
    assert values(table, "seen")[0] == "2020-03-01"  # midnight in a zone that is not stated


def test_a_uuid_column_is_text():
    assert read_table(FOLDER / "uuid_column.parquet").frame["id"].nunique() == 2


def test_a_hidden_sheet_is_read_only_by_name():
    table = read_table(FOLDER / "hidden_sheet.xlsx")
    assert len(table.frame) == 2
    assert (
        table.sheets[1] in read_table(FOLDER / "hidden_sheet.xlsx", sheet=table.sheets[1]).notes[0]
    )


def test_a_stray_cell_is_skipped_with_a_note():
    table = read_table(FOLDER / "stray_cell.xlsx")
    assert table.frame.shape == (60, 6)
    assert "BD1048576" in table.notes[0]


@pytest.mark.parametrize("display", ["[h]:mm:ss", "h:mm"])
def test_a_workbook_s_durations_do_not_wrap(display):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["time", "seen"])
    for days in (0.25, 1.25, 70.5):
        book.active.append([days, datetime.datetime(2020, 1, 1, 6)])
        book.active.cell(book.active.max_row, 1).number_format = display
    book.save(saved)
    table = read_table(saved.getvalue())
    assert (values(table, "time"), table.units) == ([0.25, 1.25, 70.5], {"time": "days"})


def test_durations_in_a_dataframe_and_as_pandas_writes_them():
    frame = pd.DataFrame({"time": pd.to_timedelta([513, 1.25, None], "D"), "y": 1})
    for table in (as_table(frame), table_of(frame)):
        np.testing.assert_array_equal(to_numbers(table.frame["time"])[0], [513, 1.25, np.nan])
        assert table.unit_of("time") == "days"


@pytest.mark.parametrize(("encoding", "word"), [("utf-8", "Ж"), ("cp1252", "é")])
def test_one_letter_late_in_a_file_keeps_its_encoding(encoding, word):
    text = "a,b\n" + "1,x\n" * 60_000 + f"2,{word}\n"
    assert values(read_table(text.encode(encoding)), "b")[-1] == word


def stata_file(folder, frame, **about):
    pyreadstat.write_dta(frame, str(folder / "cohort.dta"), **about)
    return read_table(folder / "cohort.dta")


def test_a_status_is_read_by_what_its_file_says_of_it(tmp_path):
    frame = pd.DataFrame({"time": [5, 6, 7], "status": [0, 0, 1]})
    table = stata_file(tmp_path, frame, column_labels={"status": "0=dead, 1=alive"})
    assert build_cohort(table, Choices()).outcome.events == 2
    for about, said in [
        ({"column_labels": {"status": "1 if censored"}}, "1 if censored"),
        ({"variable_value_labels": {"status": {1: "vivo"}}}, "1 = vivo"),
    ]:
        with pytest.raises(Question, match=said):
            build_cohort(stata_file(tmp_path, frame, **about), Choices())


def test_a_stata_moment_that_shows_only_its_time_of_day_is_a_date(tmp_path):
    frame = pd.DataFrame({"seen": [21915 * 864e5], "took": [30 * 36e5]})
    table = stata_file(tmp_path, frame, variable_format=dict.fromkeys(frame, "%tcHH:MM"))
    assert table.frame.iloc[0].tolist() == ["2020-01-01", 1.25]
