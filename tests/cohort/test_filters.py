import pytest

from consurv.errors import InputError
from consurv.present.cohort import as_options, read_back
from tests.cohort.samples import flow, read, repeats_alike

FILE = """id,time,status,age,centre,size,seen,age>65
a,1,1,69,1,<=20,2019-12-31,yes
b,2,0,70,2,>50,2020-01-01,yes
c,3,1,71,3,<=20,2020-06-01,yes
d,4,0,,2,>50,2021-01-01,no
e,5,1,40,,20-50,,no
"""


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("age>=70", "bc"),
        ("age > 70", "c"),
        ("age<70", "ae"),
        ("AGE<=70", "abe"),
        ("age==70", "b"),
        ("centre!=1", "bcd"),
        ("centre!=9", "abcd"),
        ("centre!=", "abcd"),
        (["centre=1", "centre=3"], "ac"),
        (["centre!=1", "centre!=3"], "bd"),
        (["age>40", "age<71", "centre=2", "centre=3"], "b"),
        ("size=<=20", "ac"),
        ("size!=>50", "ace"),
        ("seen>=2020-01-01", "bcd"),
        ("age>65=no", "de"),
        ({"centre": [1, 2.0]}, "abd"),
        ([("age", "<", 70), ("centre", 1)], "a"),
    ],
)
def test_a_filter_keeps_the_rows_as_written(where, kept):
    cohort = read(FILE, where=where)
    assert "".join(cohort.ids) == kept
    assert len(cohort) + sum(flow(cohort).values()) == 5 and repeats_alike(FILE, cohort)


def test_each_filter_is_counted_and_read_back():
    cohort = read(FILE, where=["age>=70", "centre=2", "centre=1"])
    assert flow(cohort) == {"Not age >= 70": 2, "Blank in age": 1, "Not centre = 2 / centre = 1": 1}
    assert "with age >= 70 and centre = 2 or 1 had" in read_back(cohort)
    assert "--where age>=70 --where centre=2" in " ".join(as_options(cohort.reading.choices))


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("age", "quotation marks"),
        ("centre~=1", "stray"),
        ("centre! =1", "stray"),
        ("!centre=1", "stray"),
        ("centre!=1,2", "a filter of its own"),
        ("age>old", "plain number"),
        ("age>1,000", "plain number"),
        ("age=>70", "No row has"),
        ("size<=20", "Keep values with ="),
        ("size!=big", "No row has"),
        ("seen>01/02/2020", "day or the month"),
        (["age>70", "age<70"], "No row has age > 70 and age < 70"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(where, cause):
    with pytest.raises(InputError, match=cause):
        read(FILE, where=where)
