import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from consurv.cohort.table import as_table, read_table
from consurv.errors import InputError
from tests.simulate import table_of

CLEAN = "id,âge,arm,time\n007,61.5,Féminin,1200\n012,70.25,None,35\n100,,Féminin,7\n"
CONTINENTAL = CLEAN.replace(",", ";").replace(".", ",")


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("cohort.csv", data)
    return packed.getvalue()


def test_the_clean_file():
    frame = table_of(CLEAN).frame
    assert list(frame["id"]) == ["007", "012", "100"]
    assert list(frame["arm"]) == ["Féminin", "None", "Féminin"]
    np.testing.assert_array_equal(frame["âge"], [61.5, 70.25, np.nan])
    assert frame["time"].dtype == float


AS_SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", " "),
    "decimal commas": CONTINENTAL,
    "thousands points": CONTINENTAL.replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "currency": CLEAN.replace("1200", '"$1,200"'),
    "separator line": "sep=;\n" + CONTINENTAL,
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "Mac lines": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "titles": "Cohort of 2024\nExported:,2024-01-31,,\n,,,\n" + CLEAN,
    "comments": "#Patient,Age,Arm,Time\n#STRING,NUMBER,STRING,NUMBER\n#1,1,1,1\n" + CLEAN,
    "commented header": "#" + CLEAN,
    "empty rows": CLEAN.replace("\n012", "\n\n,,,\n012") + ",,,\n\n",
    "padding": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "footnotes": CLEAN + "Total,,,1242\nSource: the registry\n",
    "header again": CLEAN.replace("100,", "id,âge,arm,time\n100,"),
    "case": CLEAN.replace("Féminin,7", "FÉMININ,7"),
    "text marks": CLEAN.replace("007", '"=""007"""'),
    **{
        word: CLEAN.replace(",,", f",{word},")
        for word in ["NA", ".", "#N/A", "[Not Available]", "'--", "unknown"]
    },
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"]},
    **{
        pack.__module__: pack(CLEAN.encode())
        for pack in [gzip.compress, bz2.compress, lzma.compress]
    },
    "zip": zipped(CLEAN),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_file_as_saved_reads_like_the_clean_one(name):
    saved = AS_SAVED[name]
    table = read_table(saved if isinstance(saved, bytes) else saved.encode())
    pd.testing.assert_frame_equal(table.frame, table_of(CLEAN).frame)


def test_a_dataframe_reads_like_its_file():
    frame = pd.read_csv(io.StringIO(CLEAN), dtype={"id": str}, keep_default_na=False, na_values="")
    table = as_table(frame.set_index("id").astype({"arm": "category", "time": "Int64"}))
    pd.testing.assert_frame_equal(table.frame, table_of(CLEAN).frame)
    assert table.sha256 == as_table(frame).sha256 != as_table(frame[::-1]).sha256


def test_names_are_made_distinct():
    frame = table_of(",a,a,a (2)\n1,2,3,4\n").frame
    assert list(frame.columns) == ["Unnamed 1", "a", "a (3)", "a (2)"]


def test_row_names_from_r_do_not_shift_the_columns():
    frame = table_of('"time" "event"\n"1" 30 1\n"2" 45 0\n').frame
    assert list(frame["time"]) == [30, 45]


def test_values_that_only_look_alike_or_blank_are_kept():
    frame = table_of("snp,er,long\nAA,+,12345678901234567\nAa,-,12345678901234568\naa,-,1\n").frame
    assert [frame[name].nunique() for name in frame] == [3, 2, 3]


def test_short_rows_are_padded_with_a_note():
    table = table_of("a,b,c\n1,2\n4,5,6\n")
    assert np.isnan(table.frame["c"][0])
    assert "1 row ended early" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no table"),
        ("a,b\n", "no rows"),
        ("1,2\n3,4\n", "not column names"),
        ("a,b,c\n1,2,3\n4,5,6,7\n8,9,1\n", "Line 3 has 4 cells"),
        ('a,b,c\n1,2,"x\n4,5,y\n7,8,z\n', "line 2 is not closed"),
        ("a,b,c\n1,2,3\n4,5", "cut short"),
        ("a;b\n1.234;1\n950;0\n", "1.234 may be a decimal or a number in the thousands"),
        ("<html><table>", "not a table"),
    ],
)
def test_what_cannot_be_read_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        table_of(text)
