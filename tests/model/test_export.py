"""A fitted estimator's tables and Cox's equation give its risks, and it singles out nobody."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from consurv import ConSurv, CoxPH, SplineCox
from consurv.baselines.equation import equation
from consurv.model.state import dump_estimator, load_estimator, without_levels
from consurv.model.tables import tables

pytestmark = pytest.mark.slow
TIMES = np.array([0.1, 0.7, 2.0, 50.0])


def cohort(patients, genes, seed):
    """Two causes, a product, a skewed number, blanks, few levels and many."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(patients, 2 + genes))).add_prefix("x")
    X["year"] = random.uniform(2000, 2020, patients)
    X["bilirubin"] = random.lognormal(size=patients)
    X["nodes"] = np.floor(random.lognormal(0.5, 1.2, patients))
    X["stage"] = random.choice(["I", "II", "III", None], patients)
    X["site"] = random.choice(np.char.add("S", np.arange(80).astype(str)), patients)
    score = X["x0"] * X["x1"] + np.log(X["bilirubin"]) + (X["stage"] == "II") + (X["site"] < "S3")
    score += 1.5 * (X["x0"] * X["x1"]) * (X["year"] - 2010) / 10
    rates = np.exp(np.c_[np.zeros(patients), score - 1, X["x1"] - 1])
    times = random.exponential(1 / rates)
    X["x0"] = X["x0"].mask(random.random(patients) < 0.1)
    return X, pd.DataFrame({"event": times.argmin(axis=1), "time": times.min(axis=1)})


@pytest.fixture(scope="module", params=[0, 210], ids=["narrow", "wide"])
def data(request):
    new = cohort(20, request.param, 1)[0]
    new.loc[0] = None
    new.loc[1, ["stage", "site", "bilirubin", "year", "nodes"]] = ["IV", "new", 0.0, 1900, 5000]
    return *cohort(700, request.param, 0), new


@pytest.fixture(scope="module", params=[ConSurv, CoxPH, SplineCox])
def model(request, data):
    return request.param(random_state=0).fit(*data[:2])


def risks_from(edges, hazards):
    passed = np.clip((TIMES[:, None] - edges[:-1]) / np.diff(edges), 0, 1)
    total = np.maximum(hazards.sum(axis=0), 1e-300)
    before = np.exp(-np.r_[0, total.cumsum()[:-1]])
    return (hazards / total) @ (before * -np.expm1(-passed * total)).T


def from_tables(t, patient):
    x = np.zeros(len(t["from_inputs"]))
    for column in t["columns"]:
        value = patient[column["name"]]
        if pd.isna(value):
            row = column["blank"]
        elif "knots" in column:
            row = [np.interp(value, column["knots"], heights) for heights in column["rows"].T]
        else:
            row = dict(zip(column["levels"], column["rows"], strict=True)).get(
                value, column["unseen"]
            )
        x[column["into"]] += row
    for i, j, target, weight in t["products"]:
        x[target] += weight * x[i] * x[j]
    z = np.maximum(x @ t["hidden"] + t["hidden_bias"], 0) @ t["from_hidden"] + x @ t["from_inputs"]
    e = np.exp(
        np.minimum(z.reshape(len(t["baseline"]), -1) @ t["time_functions"] + t["baseline"], 40)
    )
    return risks_from(
        t["edges"], e * np.log1p(e.sum(0)) / e.sum(0) if t["link"] == "softmax" else e
    )


def from_equation(found, patient):
    score = np.array(found.constants)
    for term in found.terms:
        x = patient[term.column]
        if pd.isna(x):
            value = term.kind == "blank"
        elif term.kind == "number":
            value = eval(term.formula.replace("^", "**"), {"x": x, "log": np.log})
        elif term.kind == "unseen":
            value = all(x != one.level for one in found.terms if one.column == term.column)
        else:
            value = x == term.level
        score += value * np.array(term.coefficients)
    return risks_from(found.times, np.diff(found.baseline) * np.exp(score)[:, None])


def test_tables_and_equation_give_the_risks(model, data):
    new = data[2]
    for own in (model, without_levels(model, {"stage": ["II"], "site": ["S1", "S2"]})):
        ways = [(from_tables, tables(own))]
        ways += [(from_equation, equation(own))] if isinstance(own, CoxPH) else []
        for evaluate, exported in ways:
            risks = [evaluate(exported, patient) for patient in new.to_dict("records")]
            np.testing.assert_allclose(risks, own.incidence(new, TIMES), atol=3e-4)


def test_a_withheld_level_is_not_named_and_reads_as_unseen(model, data):
    name = {ConSurv: "ConSurv", CoxPH: "CoxPH", SplineCox: "Spline Cox"}[type(model)]
    record, arrays = dump_estimator(without_levels(model, {"stage": ["III"], "site": ["S77"]}))
    assert "III" not in str(record) and "S77" not in str(record)
    published, new = load_estimator(name, tuple(data[0]), record, arrays), data[2]
    withheld, kept = new.assign(stage="III", site="S77"), new.assign(stage="I", site="S5")
    unseen = model.predict(new.assign(stage="?", site="?"))
    np.testing.assert_array_equal(published.predict(withheld), unseen)
    np.testing.assert_array_equal(published.predict(kept), model.predict(kept))


def test_no_stored_number_is_a_patients_own(model, data):
    X, y, _ = data
    record, arrays = dump_estimator(model)
    columns = [asdict(column) for column in record.numbers]
    stored = [value for column in columns for value in (*column["knots"], *column["bends"])]
    stored += [record.horizon, record.longest_follow_up, *arrays["edges"]]
    own = np.r_[X[["x0", "x1", "year", "bilirubin"]].to_numpy().ravel(), y["time"]]
    assert not np.isin(stored, own).any()
    assert y["time"].max() <= record.longest_follow_up <= 1.1 * y["time"].max()
