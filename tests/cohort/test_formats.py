import datetime
import io

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlwt

from consurv.cohort import table as tables
from consurv.cohort.build import build_cohort
from consurv.cohort.formats.binary import format_of, read_format
from consurv.cohort.records import Choices
from consurv.cohort.table import read_table
from consurv.errors import InputError
from consurv.questions import Question
from tests.cohort.samples import simulated
from tests.simulate import table_of

FRAME = simulated(30).assign(event=lambda frame: frame["event"] * 1.0)


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for i, row in enumerate([list(frame), *frame.to_numpy()]):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(path)


WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "xls": write_xls,
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "rds": lambda frame, path: rdata.write_rds(path, frame),
    "rda": lambda frame, path: rdata.write_rda(path, {"cohort": frame}, compression="xz"),
}


@pytest.fixture
def in_this_process(monkeypatch):
    monkeypatch.setattr(tables, "read_isolated", read_format)


@pytest.mark.slow
@pytest.mark.parametrize("extension", WRITERS)
def test_each_format_reads_like_csv_and_says_when_it_is_damaged(extension, tmp_path, monkeypatch):
    path = tmp_path / f"cohort.{extension}"
    WRITERS[extension](FRAME, path)
    data = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(tables, "read_isolated", read_format)
        table = read_table(data, "misnamed.csv")
    pd.testing.assert_frame_equal(table.frame, table_of(FRAME).frame)
    with pytest.raises(InputError, match="damaged"):
        read_table(data[:300])


@pytest.mark.slow
@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labels_outrank_codes_and_either_names_the_event(write, tmp_path):
    frame = FRAME.assign(age=FRAME["age"].mask(FRAME.index == 0, 999))
    labels = {"event": {0: "Dead", 1: "Alive"}, "age": {999: "Unknown"}}
    write(frame, tmp_path / "labelled", variable_value_labels=labels)
    table = read_table(tmp_path / "labelled")
    for values in [(), ("0",), ("dead",)]:
        cohort = build_cohort(table, Choices(event_values=values))
        assert list(cohort.outcome.event) == list(FRAME["event"] == 0)
    assert cohort.predictors["age"].isna().sum() == 1


@pytest.mark.slow
def test_sheets_and_date_cells():
    book = io.BytesIO()
    dates = pd.DataFrame({"from": datetime.date(2020, 2, 1), "to": [datetime.date(2020, 3, 1)]})
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"Read me": []}).to_excel(writer, sheet_name="Notes", index=False)
        dates.assign(death=1).to_excel(writer, sheet_name="Patients", index=False)
    with pytest.raises(Question, match="sheet=…: Patients"):
        read_table(book.getvalue())
    table = read_table(book.getvalue(), sheet="patients")
    assert list(build_cohort(table, Choices(start="from", end="to")).outcome.time) == [29]


def test_a_workbook_s_text_numbers_and_far_formatting(in_this_process):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [("true", "typed"), (1.234, "1,5"), (950, "2,25")]:
        book.active.append(row)
    book.active["XFD9999"].number_format = "0.00"
    book.save(saved)
    assert list(read_table(saved.getvalue()).frame.iloc[0]) == [1.234, 1.5]


def test_an_r_workspace_with_several_tables_asks(tmp_path):
    rdata.write_rda(tmp_path / "two.rda", {"a": FRAME, "b": FRAME[:5]}, compression=None)
    data = (tmp_path / "two.rda").read_bytes()
    with pytest.raises(Question, match=r"a \(30 rows\) or b \(5 rows\)"):
        read_format(format_of(data), data, None)
    assert len(read_format("R", data, "b").columns[0]) == 5
