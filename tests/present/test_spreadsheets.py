import csv
import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from consurv.present.spreadsheets import csv_bytes, spreadsheet_bytes


def cells(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


def test_formulas_stay_text_in_cells_categories_and_headers():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1"]
    frame = pd.DataFrame({"=head": formulas, "level": pd.Categorical(formulas)})
    assert cells(frame) == [["'=head", "level"], *([f"'{text}"] * 2 for text in formulas)]


def test_numbers_stay_numbers_to_the_last_digit():
    values = np.random.default_rng(0).normal(size=200) * 10.0 ** np.arange(-100, 100)
    frame = pd.DataFrame({"x": values, "n": np.arange(-100, 100), "text": "-1.5"})
    read = pd.read_csv(io.BytesIO(csv_bytes(frame)), float_precision="round_trip")
    pd.testing.assert_frame_equal(read, frame.astype({"text": float}), check_exact=True)


def test_blanks_quotes_and_line_breaks_survive():
    frame = pd.DataFrame({"id": ["007", 'a "b", c', "é\nf", None], "x": [1.5, np.nan, 2, 3]})
    assert cells(frame)[1:] == [["007", "1.5"], ['a "b", c', ""], ["é\nf", "2"], ["", "3"]]


def test_a_lone_blank_keeps_its_row_and_an_empty_table_its_header():
    assert cells(pd.DataFrame({"x": [np.nan, 1]})) == [["x"], [""], ["1"]]
    assert cells(pd.DataFrame({"x": [], "y": []})) == [["x", "y"]]


def test_a_signed_estimate_is_neither_a_formula_nor_marked():
    frame = pd.DataFrame({"x": ["+0.014 (-0.002 to +0.030)", "-1.5 (-2 to -1)", "-1 (A1 to 2)"]})
    assert cells(frame)[1:] == [
        ["0.014 (-0.002 to +0.030)"],
        ["−1.5 (-2 to -1)"],
        ["'-1 (A1 to 2)"],
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_download_opens_rightly_in_a_spreadsheet(tmp_path):
    text = ["Féminin", "≥ 70", "=1+1", "-0.5 (-1 to 0)", 'a "b", c']
    frame = pd.DataFrame({"âge": text, "x": [1.5, -2, 1e-7, np.nan, 1234567]})
    (tmp_path / "table.csv").write_bytes(spreadsheet_bytes(frame))
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/office"
    utf_8 = "--infilter=CSV:44,34,76"  # without its import dialog, LibreOffice assumes Latin-1
    convert = ["soffice", profile, "--headless", utf_8, "--convert-to", "xlsx", "table.csv"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    text[2:4] = ["'=1+1", "−0.5 (-1 to 0)"]
    pd.testing.assert_frame_equal(pd.read_excel(tmp_path / "table.xlsx"), frame.assign(âge=text))


def test_a_semicolon_cannot_start_a_cell():
    assert csv_bytes(pd.DataFrame({"x": ["a;=1+1"]})) == b'x\n"a;=1+1"\n'
