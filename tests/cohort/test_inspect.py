import json
from dataclasses import fields

import pytest
from click.testing import CliRunner

from consurv import read_cohort
from consurv.cohort.records import Choices, option_of
from consurv.errors import InputError
from consurv.present.cohort import as_options
from consurv_dashboard.cli import main
from consurv_dashboard.commands.inspect import command
from consurv_dashboard.examples import GBSG, MGUS, ROTTERDAM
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
    first, second = (
        read_cohort(one.path, one.choices).reading.predictors for one in (ROTTERDAM, GBSG)
    )
    assert [(p.name, p.levels) for p in first] == [(p.name, p.levels) for p in second]
    assert len(first) == 8


def test_the_example_with_a_competing_event():
    found = json.loads(inspect(MGUS.path, "--json").stdout)
    assert (found["patients"], found["events"], found["competing_events"]) == (1384, 115, 860)
    assert found["outcome"]["competing_name"] == "death without progression"
    assert found["blanks"]["haemoglobin"] == 13 and found["blanks"]["age"] == 0
    assert "median_from_origin" not in found
    assert read_cohort(MGUS.path, MGUS.choices).outcome.competing.sum() == 860


def test_an_option_given_twice_is_refused():
    result = inspect(GBSG.path, "--time", "age", "--time", "follow_up_days")
    assert result.exit_code == 2 and "--time" in result.stderr
    with pytest.raises(InputError, match="twice"):
        read_cohort(GBSG.path, time=["age", "follow_up_days"])
    with pytest.raises(InputError, match="Did you mean event_value"):
        read_cohort(GBSG.path, event_valeu=1)


def test_every_choice_has_an_option():
    options = {name for option in command.params for name in option.opts}
    assert {option_of(field.name) for field in fields(Choices)} <= options
