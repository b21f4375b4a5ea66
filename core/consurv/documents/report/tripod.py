"""Which TRIPOD+AI items the report covers (Collins et al., BMJ 2024;385:e078378).

The numbers are the checklist's. The words are short paraphrases.
"""

from collections.abc import Sequence

import pandas as pd

from consurv.documents.report.contents import Result
from consurv.validation.centres import LeftOut
from consurv.validation.external import Validation
from consurv.validation.updating import Update

CAPTION = (
    "What this report covers, by the item numbers of Collins et al., BMJ 2024;385:e078378. Topics "
    "are paraphrased: submit the official checklist."
)
# Item, topic, the section that covers it, what is left to the authors.
type _Item = tuple[str, str, str, str]
_EXTERNAL, _UPDATING, _CENTRES = "External validation", "Recalibration", "Centres and periods"
_ALIKE = "and whether it was alike across sociodemographic groups"
_ITEMS: tuple[_Item, ...] = (
    ("1", "Title", "", "Name the study's kind, its population and its outcome."),
    ("2", "Abstract", "", "Follow the checklist for abstracts."),
    ("3a", "Clinical context", "", "Say why a model is needed, and which ones exist."),
    ("3b", "Intended use", "", "Say for whom it is, who uses it, and at what point in care."),
    ("3c", "Health inequalities", "", "Say which are known in this disease."),
    ("4", "Objectives", "", "Say whether you develop, validate or both."),
    ("5a", "Source of the data", "", "Say where each cohort came from and whom it represents."),
    ("5b", "Dates", "", "Say when recruitment began and ended, and when follow-up closed."),
    ("6a", "Setting", "", "Give the level of care and the centres."),
    ("6b", "Eligibility", "Patients", "Give the criteria applied before the file was made."),
    ("6c", "Treatments", "", "Say which were given, and how the model deals with them."),
    (
        "7",
        "Preparing the data",
        "Patients, Predictors",
        f"Add any cleaning done beforehand, {_ALIKE}.",
    ),
    (
        "8a",
        "Outcome and horizon",
        "Outcome",
        f"Say why this one, how and when it was assessed, {_ALIKE}.",
    ),
    ("8b", "Outcome assessors", "", "If it takes judgement, say who judged."),
    ("8c", "Blinding of the outcome", "", "Say whether assessors saw the predictors."),
    ("9a", "Choice of predictors", "Predictors", "Say why these columns were collected."),
    (
        "9b",
        "Measuring the predictors",
        "",
        "Define each, with how and when it was measured, and whether assessors were blind to "
        "the outcome and the other predictors.",
    ),
    ("9c", "Predictor assessors", "", "If one takes judgement, say who judged."),
    ("10", "Sample size", "Sample size", "Justify the R², and the size of any second cohort."),
    ("11", "Missing data", "Patients, Methods", "Say why values are missing."),
    ("12a", "Use and splitting of the data", "Methods", ""),
    ("12b", "Coding of predictors", "Methods", ""),
    ("12c", "Model and internal validation", "Methods", "Give your reason, and any other tries."),
    ("12d", "Handling of centres", _CENTRES, ""),
    ("12e", "Measures and plots", "Methods, Performance", ""),
    ("12f", "Method of updating", _UPDATING, ""),
    ("12g", "How external risks were computed", _EXTERNAL, ""),
    ("13", "Class imbalance", "Methods", ""),
    ("14", "Fairness", "Subgroups", "Say which groups matter here, and what you did for them."),
    ("15", "What the model gives", "Methods", "Justify any threshold that you propose."),
    ("16", "Development against validation data", _EXTERNAL, "Compare setting and eligibility."),
    ("17", "Ethics", "", "Name the approving body, and the consent or its waiver."),
    ("18a", "Funding", "", "Name the funders and their role."),
    ("18b", "Conflicts of interest", "", "Declare them for every author."),
    ("18c", "Protocol", "", "Say where it is, or that there was none."),
    ("18d", "Registration", "", "Give the register and number, or say that there is none."),
    ("18e", "Sharing the data", "", "Say whether and how others can get them."),
    ("18f", "Sharing the code", "Repeating the study", "Add the code that made your file."),
    ("19", "Patient and public involvement", "", "Describe it, or say that there was none."),
    ("20a", "Flow of patients", "Patients", "Add those excluded before the file was made."),
    ("20b", "Characteristics", "Patients", "Add dates, treatments and differences between groups."),
    ("20c", "Validation cohort compared", _EXTERNAL, ""),
    ("21", "Patients and events in each analysis", "Patients, What matters", ""),
    (
        "22",
        "The model itself",
        "Cox equation",
        "Publish ConSurv's model file, with terms of use.",
    ),
    ("23a", "Performance with intervals", "Performance, Subgroups", ""),
    ("23b", "Performance across centres", _CENTRES, ""),
    ("24", "Results of updating", _UPDATING, ""),
    ("25", "Interpretation", "", "Weigh the results, fairness included, against earlier work."),
    ("26", "Limitations", "Limits", "Add those of your data and design."),
    ("27a", "Poor or absent inputs in use", "", "Say what a user should do about them."),
    ("27b", "Demands on the user", "", "Say what they must enter, and what skill it takes."),
    ("27c", "Next steps", "", "Say what research should follow."),
)


# What to say of an item whose only section is not in the report.
_NOT_DONE = {
    _EXTERNAL: ("Not applicable", "Applies to an external validation."),
    _UPDATING: ("Not applicable", "Applies if the model is updated for a new site."),
    _CENTRES: (
        "No",
        "With several centres, leave out each in turn, or say that they were ignored.",
    ),
    "Cox equation": ("No", "Publish the model file, with terms of use."),
    "Subgroups": ("No", "Add the performance in key sociodemographic groups."),
}


def tripod_table(
    results: Sequence[Result], has_subgroups: bool, has_equation: bool
) -> pd.DataFrame:
    """It claims an item only where its analysis was done."""
    done = {
        _EXTERNAL: any(isinstance(one, Validation) for one in results),
        _UPDATING: any(isinstance(one, Update) for one in results),
        _CENTRES: any(isinstance(one, LeftOut) and not one.earlier for one in results),
        "Subgroups": has_subgroups,
        "Cox equation": has_equation,
    }
    rows = []
    for item, topic, named, left in _ITEMS:
        sections = [name for name in named.split(", ") if name and done.get(name, True)]
        covered = "No"
        if lacking := [name for name in named.split(", ") if not done.get(name, True)]:
            covered, left = _NOT_DONE[lacking[0]]
        if sections:
            covered = f"{'In part' if left else 'Yes'}: {', '.join(sections)}"
        rows.append((item, topic, covered, left))
    return pd.DataFrame(rows, columns=["Item", "Topic", "In this report", "Left to the authors"])
