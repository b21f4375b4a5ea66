import json

import pytest
from click.testing import CliRunner

from consurv import read_cohort
from consurv.cohort.records import Choices
from consurv.present.cohort import as_options
from consurv_dashboard.cli import main
from consurv_dashboard.examples import EXAMPLES, GBSG, ROTTERDAM
from tests.cohort.samples import simulated


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)])


def test_a_question_exits_2_and_the_answer_can_be_repeated(tmp_path):
    path = tmp_path / "cohort.csv"
    frame = simulated(50)
    frame.assign(event=frame["event"] + 1).to_csv(path, index=False)
    asked = inspect(path, "--json")
    assert (asked.exit_code, asked.stdout) == (2, "")
    assert "--event-value" in asked.stderr

    choices = Choices(event_values=("2",), where=(("sex", "male"),), no_id=True)
    found = json.loads(inspect(path, *as_options(choices), "--json").stdout)
    men = frame[frame["sex"] == "male"]
    assert (found["rows"], found["patients"]) == (50, len(men))
    assert (found["events"], found["predictors"]) == (men["event"].sum(), ["age"])
    assert json.loads(inspect(path, *found["options"], "--json").stdout) == found
    assert found["summary"] in inspect(path, *found["options"]).stdout


@pytest.mark.parametrize(("example", "facts"), [(ROTTERDAM, (2982, 1670)), (GBSG, (686, 299))])
def test_the_examples_read_unaided(example, facts):
    found = json.loads(inspect(example.path, "--json").stdout)
    assert (found["patients"], found["events"]) == facts
    assert (found["outcome"]["event_name"], found["unit"]) == ("recurrence or death", "days")


def test_the_examples_share_their_columns_and_coding():
    first, second = (read_cohort(one.path, one.choices).reading.predictors for one in EXAMPLES)
    assert [(p.name, p.levels) for p in first] == [(p.name, p.levels) for p in second]
    assert len(first) == 8
