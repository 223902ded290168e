"""What is only rounding is no finding, and what is more is never hidden, at any offset and in any unit."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import auditor
from tests.boards import ROOT, assert_close, figures, seeds

CASES = ROOT / "tests" / "cases" / "compare-audit-disagree"
ITEMS = 40


def board(scores, **constant):
    """A long table of each model's scores, in five clusters. NaN leaves the row out."""
    frames = [
        pd.DataFrame({"model": name, "item": [f"q{i:02}" for i in range(len(row))], "score": np.float64(row)})
        for name, row in scores.items()
    ]
    table = pd.concat(frames)
    return table.assign(cluster=(table.index % 5).astype(str), **constant).dropna()


def exact(a, b):
    """The mean of a − b and its standard error with divisor n, from the doubles taken as fractions."""
    gaps = [Fraction(x) - Fraction(y) for x, y in zip(a, b, strict=True) if not math.isnan(x + y)]
    mean = sum(gaps) / len(gaps)
    return float(mean), math.sqrt(sum((gap - mean) ** 2 for gap in gaps)) / len(gaps)


def lead_of_a(result):
    [pair] = [pair for pair in result.pairs if {pair.a, pair.b} == {"a", "b"} and pair.benchmark != "overall"]
    return pair, pair.gap if pair.a == "a" else -pair.gap


def excludes_zero(pair):
    return (pair.ci_low is not None and pair.ci_low > 0) or (pair.ci_high is not None and pair.ci_high < 0)


@pytest.mark.parametrize(("name", "differs"), [("constshift", True), ("eps2", False), ("offset", True)])
def test_audit_pair_and_compare_agree(name, differs):
    path = CASES / f"{name}.csv"
    scores = pd.read_csv(path, dtype=str).map(float)
    gate = auditor.pair(path, "a", "b", require="better")
    pairs = [result.pairs[0] for result in (auditor.audit(path), gate, auditor.compare(path))]
    for pair in pairs:
        assert pair.gap == approx(exact(scores.a, scores.b)[0] if differs else 0, rel=1e-12, abs=0)
        assert pair.p_value == approx(pairs[0].p_value, rel=1e-6, abs=0)
        assert (pair.a, pair.p_value <= 0.05, excludes_zero(pair)) == ("a", differs, differs)
    assert (gate.requirement.status == "supported", pairs[2].differs) == (differs, differs)


def test_a_constant_gap_gets_the_sign_test_also_in_clusters_and_overall():
    scores = np.random.default_rng(0).random(ITEMS) / 2
    parts = [board({"a": scores + lead, "b": scores}, benchmark=name) for name, lead in (("x", 1e-3), ("y", 2e-3))]
    pairs = {pair.benchmark: pair for pair in auditor.audit(pd.concat(parts)).pairs}
    assert (pairs["x"].p_value, pairs["x"].cluster_p_value) == (2.0 ** (1 - ITEMS),) * 2
    assert (pairs["overall"].gap, pairs["overall"].p_value) == (approx(1.5e-3), 2.0 ** (1 - 2 * ITEMS))
    assert all(map(excludes_zero, pairs.values()))


def hard_boards():
    random = np.random.default_rng(0)
    base, noise, other = random.random(ITEMS), random.normal(0.5, 1, ITEMS), random.random(ITEMS)
    whole = random.integers(0, 5, ITEMS) + 1e7
    return {
        "a small gap": {"a": base + 1e-9 * noise, "b": base},
        "a small gap at an offset": {"a": 1e9 + base + 1e-3 * noise, "b": 1e9 + base},
        "a negative offset": {"a": base + noise - 1e12, "b": base - 1e12},
        "a tiny unit": {"a": 1e-18 * (base + noise), "b": 1e-18 * base},
        "a third model far away": {"a": 1e9 + base + noise, "b": 1e9 + base, "c": 1e4 * other},
        "a huge gap": {"a": 1e9 + noise, "b": base},
        "items of all sizes": {"a": 1e9 * base + noise, "b": 1e9 * base},
        "one huge item": {"a": np.append(base[1:] + noise[1:], 1e14), "b": np.append(base[1:], 1e14)},
        "whole numbers that fill single precision": {"a": whole + 0.2 + other / 10, "b": whole},
    }


@pytest.mark.parametrize("name", hard_boards())
@pytest.mark.parametrize("missing", [0, 4])
def test_gaps_are_those_of_exact_arithmetic(name, missing):
    scores = hard_boards()[name]
    scores["a"][:missing] = np.nan
    gap, se = exact(scores["a"], scores["b"])
    table = board(scores)
    audited, lead = lead_of_a(audit := auditor.audit(table, pairs="all"))
    assert (lead, audited.se) == approx((gap, se), rel=1e-6, abs=0)
    compared, lead = lead_of_a(auditor.compare(table, missing="common"))
    assert (lead, compared.se * math.sqrt(1 - 1 / compared.n)) == approx((gap, se), rel=1e-6, abs=0)

    # Clusters and macro averages see the differences alone, so they are those of a board of the differences.
    plain = board({"a": scores["a"] - scores["b"] - gap + se, "b": np.zeros(ITEMS)})
    for average in ("micro", "macro"):
        found, expected = (lead_of_a(auditor.audit(t, pairs="all", average=average))[0] for t in (table, plain))
        assert (found.se, found.cluster_se) == approx((expected.se, expected.cluster_se), rel=1e-5, abs=0)
        assert found.design_effect == approx(expected.design_effect, rel=1e-5)

    auditor.export(table, "board.tally")
    assert_close(figures(auditor.audit("board.tally", pairs="all")), figures(audit), rel=1e-7)
    [renamed] = auditor.audit("board.tally", models="z,b", rename="a=z").pairs
    assert (abs(renamed.gap), renamed.se) == approx((abs(gap), se), rel=1e-6, abs=0)


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1000, 1), (-50, 100), (0, 1e-12), (0, 1e12 / 3)])
@pytest.mark.parametrize("runs", [1, 3])
def test_a_copy_in_single_precision_is_no_finding(offset, unit, runs):
    scores = offset + unit * np.random.default_rng(1).choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.8], (runs, ITEMS))
    copies = np.where(np.arange(ITEMS) < 3, np.nan, scores.astype(np.float32))
    table = pd.concat([board({"a": scores[run], "b": copies[run]}, run=run) for run in range(runs)])
    auditor.export(table, "board.tally")
    for result in (auditor.audit(table), auditor.audit("board.tally"), auditor.compare(table, missing="common")):
        assert (result.pairs[0].gap, result.pairs[0].p_value) == (0, 1)
    assert auditor.pair(table, "b", "a", require="better").requirement.status == "undecided"


@pytest.mark.parametrize("decimals", [10, 15])
def test_a_copy_with_fewer_decimals_is_no_finding(decimals):
    scores = np.random.default_rng(2).choice([0, 1 / 3, 1], ITEMS)
    table = board({"a": scores.round(decimals), "b": scores})
    for result in (auditor.audit(table), auditor.compare(table)):
        assert (result.pairs[0].gap, result.pairs[0].p_value) == (0, 1)


@pytest.mark.parametrize("seed", seeds(12, quick=3))
def test_p_values_match_intervals_and_a_shift_changes_no_gap(seed):
    """Scores on a binary grid can be shifted exactly. The models are a copy, a constant lead, and noisy leads."""
    random = np.random.default_rng(seed)
    items, unit = random.integers(15, 40), 2.0 ** random.choice([-60, -11, 0, 20])
    base = random.integers(8, 1000, items)
    leads = [0, 0, random.integers(1, 4), random.integers(-3, 6, items), random.random(items) < 0.2]
    scores = {f"m{i}": base + lead for i, lead in enumerate(leads)}
    shift, alpha = random.choice([-1, 1]) * random.choice([1e3, 1e7, 1e9, 1e13]), random.choice([0.2, 0.05, 1e-7])
    tables = [board({name: (row + offset) * unit for name, row in scores.items()}) for offset in (0, shift)]
    audits = [auditor.audit(table, pairs="all", alpha=alpha) for table in tables]
    comparisons = [auditor.compare(table, alpha=alpha) for table in tables]
    for result in (*audits, *comparisons):
        assert [(pair.a, pair.b) for pair in result.pairs] == [(pair.a, pair.b) for pair in audits[0].pairs]
        for pair in result.pairs:
            assert pair.gap == approx(exact(scores[pair.a] * unit, scores[pair.b] * unit)[0], rel=1e-9, abs=0)
            p = pair.p_value if result in audits else pair.p_adjusted
            assert (p <= alpha) == excludes_zero(pair)
