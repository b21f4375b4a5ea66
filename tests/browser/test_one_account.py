"""The command, the page, the notebook and the report give the same figures in the same words."""

import html
import re

import pytest
from click.testing import CliRunner

import consurv
from consurv.inference.hazard_ratios import hazard_ratios
from consurv.present.hazard_ratios import proportional_text, ratio_table
from consurv_dashboard.cli import main
from tests.browser.driving import go_to, main_text
from tests.simulate import clinical_cohort


def plain(text):
    text = re.sub(r"<(script|style).*?</\1>|</?[a-z!][^>]*>", " ", text, flags=re.DOTALL)
    return " ".join(html.unescape(text).split())


def command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return plain(result.output)


@pytest.mark.slow
def test_figures_and_words_agree_everywhere(visit, dashboard, tmp_path):
    for name, seed in (("first", 0), ("second", 1)):
        frame = clinical_cohort(300, seed)
        frame.assign(days=(frame.pop("months") * 30.4).round()).to_csv(tmp_path / name, index=False)
    folder, outcome = tmp_path / "study", ("--time", "days", "--event", "death")
    settings = ("--horizon", 1826, "--repeats", 1)
    trained = command("train", tmp_path / "first", *outcome, *settings, "--out", folder)
    validated = command("validate", folder, tmp_path / "second", *outcome)
    ratios_printed = command("hazard-ratios", folder)
    study = consurv.load(folder)
    report = plain(consurv.report(study))
    page = visit(dashboard.link_to(dashboard.add_study(folder)))

    def shown(title):
        go_to(page, title)
        return plain(main_text(page))

    c_index, verdict = study.comparison.method("ConSurv").c_index, study.comparison.discrimination
    for text in (trained, report, plain(repr(study)), shown("Performance")):
        assert c_index.text() in text
        assert verdict.claim in text
        assert "5 years" in text
        assert "1,826" not in text.replace("--horizon 1826", "")

    ratios = hazard_ratios(study.cohort)
    for text in (ratios_printed, report, shown("Predictors")):
        assert all(cell in text for cell in ratio_table(ratios).iloc[:, -2])
        assert proportional_text(ratios) in text

    validation = consurv.validate(study, tmp_path / "second", time="days", event="death")
    for text in (validated, report, shown("Validate")):
        assert validation.verdict in text
        assert validation.external["ConSurv"].harrell_c.text() in text
