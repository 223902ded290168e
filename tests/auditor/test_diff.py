"""The figures, words and gates of a diff."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import auditor
from benchmarks.diff_error_rates import Case, rates
from tests.boards import codes, judged_board, random_board, said, seeds, shared, table, wins, write


def changed(broken, fixed, n, **constant):
    """A board on which B is the new model."""
    return wins(broken, fixed, n, **constant)


def diff(board, old="A", new="B", **options):
    """Through two tables, unless the board is asked for."""
    return auditor.diff(board[board.model == old], board[board.model == new], **options)


def words(result):
    return " ".join(result.text().split())


def mid_p(broken, fixed):
    fewer, either = min(broken, fixed), broken + fixed
    return min(1, 2 * stats.binom.cdf(fewer, either, 0.5) - stats.binom.pmf(fewer, either, 0.5))


COUNTS = {"a": (40, 10, 400), "b": (12, 26, 300), "c": (9, 9, 200), "d": (3, 30, 100)}


def several(counts=COUNTS):
    return pd.concat([changed(*own, benchmark=name) for name, own in counts.items()])


def test_benchmarks_against_scipy_and_statsmodels():
    rows = diff(several()).benchmarks
    p = [mid_p(broken, fixed) for broken, fixed, _ in COUNTS.values()]
    assert [(row.broken, row.fixed, row.n) for row in rows] == list(COUNTS.values())
    assert [row.p_value for row in rows] == pytest.approx(p)
    assert [row.p_adjusted for row in rows] == pytest.approx(multipletests(p, method="holm")[1])
    assert [row.outcome for row in rows] == ["worse", "better", "too_close", "better"]
    for row in rows:
        assert row.change == pytest.approx((row.fixed - row.broken) / row.n) == row.new - row.old
        assert (row.ci_low > 0 or row.ci_high < 0 or 0 in (row.ci_low, row.ci_high)) == (row.outcome != "too_close")
    centre = -30 / 402
    half = stats.norm.isf(0.05 / 4 / 2) * np.sqrt((52 / 402 - centre**2) / 402)
    assert (rows[0].ci_low, rows[0].ci_high) == pytest.approx((centre - half, centre + half))


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("seed", seeds(5))
def test_graded_scores_and_subjects_on_the_shared_items(seed, lower):
    board = random_board(seed, "unbounded", models=2, items=300, clusters=5, missing=0.1)
    result = diff(board, "m0", "m1", lower_is_better=lower)
    wide = board.pivot(index=["cluster", "item"], columns="model", values="score").dropna()
    parts, sign = [wide, *(part for _, part in wide.groupby("cluster"))], -1 if lower else 1
    for row, part, size in zip([*result.benchmarks, *result.clusters], parts, [1, 5, 5, 5, 5, 5], strict=True):
        lead = sign * (part.m1 - part.m0)
        test = stats.ttest_1samp(lead, 0)
        assert (row.old, row.new, row.change) == pytest.approx((part.m0.mean(), part.m1.mean(), lead.mean()))
        assert (row.n, row.broken, row.fixed) == (len(part), (lead < 0).sum(), (lead > 0).sum())
        assert row.p_value == pytest.approx(test.pvalue)
        far = row.ci_high if row.change > 0 else row.ci_low
        assert far == pytest.approx(test.confidence_interval(1 - 0.05 / size)[int(row.change > 0)])
    holm = multipletests([row.p_value for row in result.clusters], method="holm")[1]
    assert [row.p_adjusted for row in result.clusters] == pytest.approx(holm)


def test_turning_the_runs_round_turns_every_figure_round():
    for there, back in zip(diff(several()).benchmarks, diff(several(), "B", "A").benchmarks, strict=True):
        assert (there.change, there.ci_low, there.broken) == pytest.approx((-back.change, -back.ci_high, back.fixed))


@pytest.mark.parametrize("options", [{}, {"average": "macro"}])
def test_two_tables_a_board_and_its_export_agree_with_pair(options):
    board = random_board(2, models=3, items=300, clusters=4, missing=0.05)
    auditor.export(board, "b.tally", **options)
    results = [auditor.diff("m2", "m0", board=target, **options) for target in (board, "b.tally")]
    for result in (*results, diff(board, "m2", "m0", **options)):
        rows = [dataclasses.asdict(row) for row in (*result.benchmarks, *result.clusters)]
        assert rows == [
            pytest.approx(dataclasses.asdict(row)) for row in (*results[0].benchmarks, *results[0].clusters)
        ]
    [pair], [row] = auditor.pair(board, "m2", "m0", **options).pairs, results[0].benchmarks
    assert (row.p_value, abs(row.change)) == pytest.approx((pair.p_value, abs(pair.gap)))
    assert row.new - row.old == pytest.approx(row.change)


def test_a_judges_scores_are_corrected_by_the_labels():
    board, options = judged_board(skill=(0.4, -0.4), bias=(0, 0.9)), {"human": "human", "range": (1, 5)}
    assert diff(board, "m0", "m1", range=(1, 5)).benchmarks[0].outcome != "worse"
    [row], [pair] = diff(board, "m0", "m1", **options).benchmarks, auditor.pair(board, "m0", "m1", **options).pairs
    assert (row.outcome, row.change, row.p_value) == ("worse", pytest.approx(-pair.gap), pytest.approx(pair.p_value))
    assert row.n_labels == 60
    assert "go by the judge alone" in words(diff(board, "m0", "m1", **options))


def test_a_subject_that_fell_leads_the_answer_although_the_score_stands():
    parts = [
        changed(*own, 100, subject=name) for name, own in {"law": (25, 2), "art": (5, 16), "maths": (5, 17)}.items()
    ]
    board = pd.concat([*parts, changed(3, 3, 10, subject="rare")])
    result = diff(board.assign(item=board.subject + board.item), fail_if="worse")
    assert (result.benchmarks[0].change, result.gate.passed) == (0, True)
    assert "The change as a whole is too close to call, but NEW is worse in law." in words(result)
    assert "76 of 310 items (24.5%) flipped: 38 broke and 38 were fixed." in words(result)
    assert "1 of 4 subjects have under 15" in said(result, "untested_clusters")


def test_a_small_loss_on_every_benchmark_is_pointed_out():
    board = several(dict.fromkeys("abcdef", (16, 8, 200)))
    result = diff(board, fail_if="worse")
    assert "NEW is worse on average, by 4.0 points, though no one benchmark shows it." in words(result)
    assert result.gate.passed
    assert "--group 'all=*'" in words(result)
    assert not diff(board, fail_if="worse", group="all=*").gate.passed


@pytest.mark.parametrize(
    ("counts", "answer"),
    [
        ((0, 0, 50), "Nothing changed"),
        ((10, 0, 10), "All 10 items broke, though there are too few"),
        ((2, 0, 10), "too few items to say"),
        ((10, 9, 500), "too close to call: NEW is not shown to be better or worse. A loss of up to 2.0 points"),
        ((40, 10, 500), "NEW is worse by 6.0 points. To read the 40 items that broke"),
        ((10, 40, 500), "NEW is better by 6.0 points."),
    ],
)
def test_the_answer(counts, answer):
    assert answer in words(diff(changed(*counts)))


def seeded(old, new):
    """From each run's scores."""
    runs = [("A", old), ("B", new)]
    return pd.concat([table({model: own}, run=i) for model, side in runs for i, own in enumerate(side)])


def test_items_that_changed_are_told_from_those_that_flip_anyway():
    # Ten items each: broken, fixed, flipping with another mean, flipping with the same mean, and unchanged.
    old = np.repeat([[1, 0, 1, 1, 1], [1, 0, 1, 0, 1], [1, 0, 0, 0, 1]], 10, axis=1)
    new = np.repeat([[0, 1, 0, 0, 1], [0, 1, 1, 0, 1], [0, 1, 0, 1, 1]], 10, axis=1)
    result = diff(seeded(old, new), changed="c.csv")
    [row] = result.benchmarks
    # Thirty items are right in three of six runs, and 2 of the 20 ways to deal those out part old from new.
    assert (row.broken, row.fixed, row.unsteady, row.by_chance) == (10, 10, 10, pytest.approx(3))
    assert pd.read_csv("c.csv").outcome.tolist() == ["broken"] * 10 + ["fixed"] * 10 + ["unsteady"] * 10
    assert "Luck alone would give about 3. Another 10 items differ only" in words(result)


def test_seeds_that_differ_widen_the_interval_as_in_pair():
    old, new = ([np.arange(400) < right for right in own] for own in ((200, 260, 230), (180, 240, 210)))
    board = seeded(np.array(old, dtype=int), np.array(new, dtype=int))
    result, [pair] = diff(board, fail_if="worse"), auditor.pair(board, "A", "B").pairs
    assert (result.benchmarks[0].over_runs, result.gate.passed) == (True, True)
    assert result.benchmarks[0].p_value == pytest.approx(pair.runs_p_value)
    assert "run more seeds" in words(result)
    assert not diff(board, fail_if="worse", lenses="fixed").gate.passed


def test_seeds_that_agree_in_one_subject_take_the_spread_of_the_others():
    def seeds_with(*right):
        return np.array([np.concatenate([np.arange(100) < count for count in run]) for run in right], dtype=int)

    board = seeded(seeds_with((60, 30, 70), (60, 70, 30)), seeds_with((45, 70, 30), (45, 30, 70)))
    board["subject"] = board.item.str[1:].astype(int) // 100
    assert diff(board[board.subject == 0]).benchmarks[0].outcome == "worse"
    assert diff(board).clusters[0].outcome == "too_close"


@pytest.mark.parametrize(
    ("counts", "flags", "status", "exit_status"),
    [
        ((40, 10, 500), "--fail-if worse", "refuted", 3),
        ((40, 10, 500), "--fail-if worse --margin 2pt", "refuted", 3),
        ((40, 10, 500), "--fail-if worse --margin 0.05", "undecided", 0),
        ((40, 10, 500), "--fail-if worse --margin 10pt", "supported", 0),
        ((14, 10, 500), "--fail-if worse", "undecided", 0),
        ((14, 10, 500), "--require not-worse --margin 1pt", "undecided", 3),
        ((14, 10, 500), "--require not-worse --margin 3%", "supported", 0),
        ((40, 10, 500), "--require better", "refuted", 3),
        ((10, 14, 500), "--require better", "undecided", 3),
        ((10, 40, 500), "--require better", "supported", 0),
    ],
)
def test_gates(cli, counts, flags, status, exit_status):
    write("b.csv", changed(*counts))
    ran = cli.run("diff", "A", "B", "--in", "b.csv", *flags.split(), "--format", "json", status=exit_status)
    gate = json.loads(ran.stdout)["gate"]
    assert (gate["status"], gate["passed"]) == (status, not exit_status)
    assert ran.stderr.strip() == (gate["sentence"] if exit_status else "")


def test_fail_if_is_corrected_for_the_benchmarks_and_require_needs_each():
    quiet = dict.fromkeys("bcd", (5, 5, 200))
    assert not diff(changed(20, 8, 200), fail_if="worse").gate.passed
    assert diff(several({"a": (20, 8, 200), **quiet}), fail_if="worse").gate.passed
    assert not diff(several({"a": (0, 50, 200), **quiet}), require="better").gate.passed
    passing = diff(several(dict.fromkeys("abcd", (8, 20, 200))), require="better")
    assert (passing.gate.passed, passing.benchmarks[0].outcome) == (True, "too_close")
    assert "takes no correction" in passing.gate.sentence


@pytest.mark.parametrize("gate", [{"fail_if": "worse"}, {"require": "not-worse", "margin": "3pt"}])
def test_losing_the_broken_items_or_a_benchmark_does_not_help(gate):
    board = changed(40, 10, 500)
    short = board[(board.model == "A") | (board.item.str[1:].astype(int) >= 35)]
    result = diff(short, **gate)
    assert (result.gate.passed, result.gate.status) == (False, "undecided")
    assert "NEW lacks 35 items" in result.gate.sentence
    assert "NEW lacks 35 items. The figures are on the 465" in said(result, "unshared_items")
    assert diff(short, missing="pairwise", **gate).gate.passed
    assert not diff(short.assign(score=short.score * 7), **gate | {"margin": 0.2}).gate.passed
    lost = pd.concat([changed(5, 5, 900, benchmark="kept"), board[board.model == "A"].assign(benchmark="lost")])
    for result in (diff(lost, **gate), auditor.diff("A", "B", board=lost, **gate)):
        assert not result.gate.passed
        assert "has no scores on lost" in result.gate.sentence
    assert diff(lost, benchmark="kept", **gate).gate.passed


@pytest.mark.parametrize("seed", seeds(30, 6))
def test_no_choice_of_missing_items_turns_a_failure_into_a_pass(seed):
    random = np.random.default_rng(seed)
    fixed = int(random.integers(12))
    broken = next(count for count in range(fixed + 1, 99) if mid_p(count, fixed) <= 0.05)
    board, lost = changed(broken, fixed, 120), random.choice(broken + fixed + 5, random.integers(1, 9), replace=False)
    assert not diff(board.drop(index=120 + lost), fail_if="worse").gate.passed


def test_a_few_missing_items_and_added_ones_do_not_fail_the_mild_gate():
    board = changed(10, 10, 500)
    assert diff(board.iloc[:-2], fail_if="worse").gate.passed
    grown = pd.concat([board.iloc[200:].assign(benchmark="a"), table({"B": [0] * 50}, benchmark="added")])
    result = diff(grown, fail_if="worse")
    assert (result.gate.passed, codes(result)) == (True, ["one_model", "unshared_items"])
    assert not diff(grown, require="not-worse", margin="5pt").gate.passed


def test_a_gate_that_could_not_have_failed_says_so():
    assert "too few items to show it" in diff(changed(10, 0, 10), fail_if="worse").gate.sentence
    assert "too few" not in diff(changed(1, 0, 15), fail_if="worse").gate.sentence


def test_margins_and_gates_that_are_refused(cli):
    given = "diff", "A", "B", "--in", write("b.csv", changed(5, 5, 50))
    assert "Write 0.5pt" in cli.error(*given, "--fail-if", "worse", "--margin", "0.5", status=2)
    assert "Write 0.1pt" in cli.error(*given, "--require", "not-worse", "--margin", "0.1", status=2)
    assert "Write 2pt" in cli.error(*given, "--fail-if", "worse", "--margin", "2", status=2)
    assert "takes no --margin" in cli.error(*given, "--require", "better", "--margin", "1pt", status=2)
    assert "needs a --margin" in cli.error(*given, "--require", "not-worse", status=2)
    assert "one gate" in cli.error(*given, "--require", "better", "--fail-if", "worse", status=2)
    assert diff(changed(5, 5, 50), range=(0, 5), fail_if="worse", margin=0.5).gate.margin == 0.5


def test_check_shows_the_table_and_fails_if_worse_unless_told_otherwise():
    result = diff(several())
    assert result.gate is None
    with pytest.raises(
        AssertionError, match=r"(?s)^Gate failed: NEW is worse on a\..* -7\.5 .* 40 +10 +worse"
    ) as error:
        result.check()
    assert "\x1b" not in str(error.value)
    diff(changed(14, 10, 500)).check()
    with pytest.raises(AssertionError, match="not shown to be better"):
        diff(changed(14, 10, 500), require="better").check()


def test_csv_and_markdown(cli):
    given = "diff", "A", "B", "--in", write("b.csv", several({"<b>|@x": COUNTS["a"], "=1": COUNTS["c"]}))
    assert r"| \<b\>\|\@x | 53.8 | 46.2 | -7.5 |" in cli(*given, "--format", "markdown")
    assert [line.split(",")[0] for line in cli(*given, "--format", "csv").split()] == ["benchmark", "<b>|@x", "'=1"]


@pytest.mark.parametrize(
    "case",
    [
        Case(benchmarks=3, items=100),
        Case(loss=0.03, margin=0.03),
        Case(subjects=4, items=100, gainers=1),
        Case(subjects=5, items=200, runs=2, seed_sd=0.2, subject_sd=0.2),
    ],
    ids=["benchmarks", "margin", "subjects", "seeds"],
)
def test_false_alarms_are_rare(case):
    """The whole table is in docs/calibration.md."""
    trials = 100
    assert max(rates(case, trials)[:2]) * trials <= stats.binom.isf(0.01, trials, 0.05)


def test_the_simulation_can_tell():
    assert rates(Case(loss=0.1), 20).failed > 0.8
    assert rates(Case(subjects=4, items=200, gainers=1, runs=3), 10).found > 0.8
    ignoring_seeds = Case(subjects=3, items=200, runs=3, seed_sd=0.2, subject_sd=0.2, lenses=("fixed",))
    assert rates(ignoring_seeds, 20).listed_wrongly > 0.3


def test_real_runs_with_other_shots_read_as_one_screen(cli):
    folder = shared("samples/lm-eval/mmlu-0shot-vs-5shot")
    lines = cli("diff", folder / "0shot", folder / "5shot").splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert lines[2] == "The runs differ in shots (0 to 5)."
    assert lines[4].startswith("NEW is better on mmlu_high_school_statistics, by 16 points")
