"""`compare` and `alignment`, from a table to their results."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import auditor
from auditor_stats import comparison
from tests.boards import codes, judged_board, random_board, said, shared, table, wins, write

FORMATS = ["table", "json", "csv", "markdown"]


def content(result):
    return {key: value for key, value in result.to_dict().items() if key != "source"}


def test_the_json_keys_and_the_reasons(cli):
    found = cli.json("compare", write("s.csv", wins(12, 2, 40)))
    assert found.keys() >= {"schema", "methods", "models", "pairs", "omnibus", "warnings"}
    assert [found["methods"][step]["name"] for step in ("score_type", "mean_interval", "pair_interval", "test")] == [
        *("binary", "wilson", "bonett-price", "mcnemar")
    ]
    [pair], [audited] = found["pairs"], auditor.audit("s.csv").pairs
    assert (pair["gap"], pair["p_value"], pair["ci_low"]) == pytest.approx((0.25, audited.p_value, audited.ci_low))
    assert found["methods"]["test"]["reason"] in cli.words("compare", "s.csv", "--details")


@pytest.mark.parametrize("lower", [False, True])
def test_each_pair_is_the_lead_of_the_better_model(lower):
    board = random_board(3, "unbounded", models=4, items=40, clusters=0)
    wide = board.pivot(index="item", columns="model", values="score") * (-1 if lower else 1)
    result = auditor.compare(board, lower_is_better=lower, test="t", correction="bonferroni")
    assert [model.model for model in result.models] == list(wide.mean().sort_values(ascending=False).index)
    for pair in result.pairs:
        expected = stats.ttest_rel(wide[pair.a], wide[pair.b])
        assert (pair.p_value, pair.p_adjusted) == pytest.approx((expected.pvalue, min(6 * expected.pvalue, 1)))
        assert (pair.ci_low, pair.ci_high) == pytest.approx(expected.confidence_interval(1 - 0.05 / 6))
        assert (pair.gap > 0, pair.effect_size > 0, pair.differs) == (True, True, pair.ci_low > 0)


def test_the_judges_false_finding_is_corrected_and_named(cli):
    write("s.csv", judged_board(bias=(0.6, 0, 0), skill=(0, 0, -0.8)))
    result = auditor.compare("s.csv", human="human", range=(1, 5))
    [pair] = [pair for pair in result.pairs if {pair.a, pair.b} == {"m0", "m1"}]
    assert (pair.raw_differs, pair.differs, pair.judge_alone, pair.n_labels) == (True, False, "overstated", 60)
    assert result.differing == 2
    raw = {model.model: model for model in auditor.compare("s.csv", range=(1, 5)).models}
    assert all((m.raw_score, m.raw_ci_low) == (raw[m.model].score, raw[m.model].ci_low) for m in result.models)
    assert "1 pair apart by a gap that the labels rule out" in cli.words("compare", "s.csv", "--human", "human")


def test_a_judge_that_has_the_order_wrong():
    result = auditor.compare(judged_board(bias=(1.2, 0), skill=(-0.6, 0)), human="human", range=(1, 5))
    assert (result.pairs[0].a, result.pairs[0].judge_alone, result.models[0].raw_rank) == ("m1", "reversed", 2)


def test_labels_that_are_not_used_are_not_passed_over_in_silence():
    for command in (auditor.compare, auditor.audit):
        assert "--human human" in said(command(judged_board()), "labels_unused")
        assert "labels_unused" not in codes(command(judged_board(), human="human"))


@pytest.mark.parametrize("command", [auditor.compare, auditor.audit])
def test_the_order_of_rows_changes_nothing(command):
    board = judged_board()
    shuffled = board.sample(frac=1, random_state=1)
    assert content(command(shuffled, human="human")) == content(command(board, human="human"))


@pytest.mark.parametrize("command", [auditor.compare, auditor.audit])
def test_no_option_is_lost_on_the_way(command):
    def intervals(**options):
        result = command(judged_board(), human="human", **{"range": (1, 5)} | options)
        return np.array([(row.ci_low, row.ci_high) for row in (*result.models, *result.pairs)])

    usual = intervals()
    assert (intervals(alpha=0.1) != usual).all()
    assert (np.diff(intervals(guard=False)) < np.diff(usual)).all()
    assert (intervals(range=(0, 10)) != usual).any()
    assert (intervals(seed=1) != usual).any()


def test_no_variance_is_not_no_evidence_and_no_floor_blocks_findings():
    [pair] = auditor.compare(table({"A": [2, 3, 4, 5] * 10, "B": [1, 2, 3, 4] * 10})).pairs
    assert (pair.differs, pair.p_value < 1e-9) == (True, True)
    assert auditor.compare(table({f"m{i}": [i % 2] * 30 for i in range(34)})).differing == 17 * 17


def test_under_15_items_there_are_only_means(cli):
    found = cli.json("compare", write("s.csv", wins(5, 0, 14)))
    assert [found["pairs"][0][key] for key in ("gap", "ci_low", "p_value", "differs")] == [5 / 14, None, None, None]
    assert "too few items to tell" in cli.words("compare", "s.csv")


def test_p_values_can_be_left_out(cli):
    found = cli.json("compare", write("s.csv", judged_board()), "--human", "human", "--no-p-values")
    assert {pair[key] for pair in found["pairs"] for key in ("p_value", "p_adjusted", "raw_p_adjusted")} == {None}
    assert found["omnibus"] is None
    assert "p =" not in cli("compare", "s.csv", "--no-p-values")


def test_a_rating_scale_gets_a_hint():
    assert "--range LOW HIGH" in said(auditor.compare(judged_board()), "rating_scale")
    assert "rating_scale" not in codes(auditor.compare(judged_board(), range=(1, 5)))


def test_missing_items_are_never_dropped_in_silence(cli):
    nearly = table({"A": [1, 0] * 20, "B": [None] + [0] * 39})
    assert "1 of 40 items are left out" in said(auditor.compare(nearly), "missing_common")
    assert auditor.compare(nearly, missing="wrong").pairs[0].n == 40
    write("s.csv", table({"A": [1, 0] * 20, "B": [None] * 20 + [0] * 20}))
    assert all(option in cli.error("compare", "s.csv") for option in ("--missing common", "--unpaired"))
    assert auditor.compare("s.csv", missing="common").pairs[0].n == 20


def test_unpaired_is_welchs():
    a, b = np.random.default_rng(0).normal([[50], [48]], [[2], [6]], (2, 30))
    board = table({"A": [*a, *[None] * 30], "B": [*[None] * 30, *b]})
    [pair] = auditor.compare(board, unpaired=True, test="t").pairs
    assert pair.p_value == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)


def test_runs_keep_the_item_as_the_unit():
    runs = [random_board(1, "fraction", clusters=0, run=run) for run in range(3)]
    result = auditor.compare(pd.concat(runs))
    assert {(model.n, round(model.stability, 9)) for model in result.models} == {(120, 1)}


def test_a_second_factor(cli):
    board = pd.concat([random_board(i, "fraction", 3, 40, 0, prompt=name) for i, name in enumerate(["long", "short"])])
    assert "compare --by" in cli.error("compare", write("s.csv", board))
    result = auditor.compare("s.csv", by="prompt")
    cube = board.pivot(index=["model", "prompt"], columns="item", values="score").to_numpy().reshape(3, 2, 40)
    assert result.factor.interaction.p_value == pytest.approx(comparison.compare_factors(cube).interaction.p_value)
    for part in result.factor.within:
        means = board[board.prompt == part.level].groupby("model").score.mean()
        assert {model.model: model.score for model in part.models} == pytest.approx(dict(means))
    assert {model.model: model.score for model in result.models} == pytest.approx(
        dict(board.groupby("model").score.mean())
    )
    assert {model.model for model in result.factor.levels.models} == {"long", "short"}
    assert len(pd.read_csv(io.StringIO(cli("compare", "s.csv", "--by", "prompt", "--format", "csv")))) == 9
    assert "prompt = short" in cli("compare", "s.csv", "--by", "prompt")


def test_a_second_factor_with_labels(cli):
    write("s.csv", pd.concat([judged_board().assign(prompt=name) for name in "xy"]))
    assert "judge alone" in cli.words("compare", "s.csv", "--by", "prompt", "--human", "human")
    assert len(auditor.judge_alignment("s.csv", by="prompt", human="human").models) == 6


def test_the_pareto_front(cli):
    board = table({"good": [1] * 50 + [0] * 10, "cheap": [1] * 25 + [0] * 35, "poor": [0] * 55 + [1] * 5})
    cost = board.model.map({"good": 9, "cheap": 1, "poor": 5}) + np.random.default_rng(0).random(len(board))
    write("s.csv", board.assign(cost=cost / 1000))
    models = auditor.compare("s.csv", pareto="cost", pareto_lower_is_better=True).pareto.models
    assert [(m.model, m.standing, m.dominated_by) for m in models] == [
        *(("good", "front", ()), ("cheap", "front", ()), ("poor", "dominated", ("cheap",)))
    ]
    assert "dominated by cheap" in cli.words("compare", "s.csv", "--pareto", "cost", "--pareto-lower-is-better")


@pytest.mark.parametrize("command", ["compare", "audit", "alignment"])
def test_bad_labels_say_what_to_do(cli, command):
    board = judged_board()

    def error(changed, *options):
        return cli.error(command, write("s.csv", changed), "--human", "human", *options)

    assert "Label at least 15" in error(judged_board(labels=10))
    assert "no human label" in error(board.assign(human=np.nan))
    assert "range" in error(board.assign(human=board.human * 2), "--range", 1, 5)
    assert "row 2, column 'human': 'good' is not a number" in error(board.assign(human="good"))
    assert "Did you mean 'humans'" in error(board.rename(columns={"human": "humans"}))
    if command != "alignment":
        apart = board.assign(
            human=board.score.where(board.item.str[1:].astype(int) % 3 == board.model.str[1].astype(int))
        )
        assert "labelled for both" in error(apart)


@pytest.mark.parametrize("judge", ["constant", "noise"])
def test_a_useless_judge_gives_about_the_labels_answer(judge):
    board = judged_board()
    board["score"] = 3 if judge == "constant" else np.random.default_rng(0).integers(1, 6, len(board))
    result = auditor.compare(board, human="human", range=(1, 5))
    assert {"constant_judge", "weak_judge"} & set(codes(result))
    assert {m.model: m.score for m in result.models} == pytest.approx(
        dict(board.groupby("model").human.mean()), abs=0.06
    )


def test_alignment():
    board = judged_board(bias=(0.6, 0, 0))
    labelled = board.dropna()
    result = auditor.judge_alignment(board, human="human", range=(1, 5))
    bias = (labelled.score - labelled.human).groupby(labelled.model).mean()
    assert {model.model: model.bias for model in result.models} == pytest.approx(dict(bias))
    pearson = next(measure for measure in result.agreement if measure.name == "pearson")
    assert pearson.ci_low < pearson.value == pytest.approx(labelled.score.corr(labelled.human))
    assert (result.looks_random, result.n_labels, "bias_varies" in codes(result)) == (True, 180, True)


def test_labels_that_are_not_random_are_flagged():
    board = judged_board(labels=300)
    number = board.item.str[1:].astype(int)
    first = board.assign(human=board.human.where(number < 30))
    assert not auditor.judge_alignment(first, human="human").looks_random
    assert "labels_not_random" in codes(auditor.compare(first, human="human"))
    board = judged_board()
    checks = auditor.judge_alignment(
        board.assign(length=board.human.notna() * 9), human="human", check="length"
    ).randomness
    assert [check.column for check in checks if check.flagged] == ["length"]


def test_a_plan_of_labels(cli):
    assert cli.json("plan", "--labels", 30, "--rho2", 0.4, "--n", 300)["effective_labels"] == pytest.approx(46.875)
    assert "--labels, --rho2 and --n" in cli.error("plan", "--labels", 30, "--p-a", 0.5, status=2)
    assert "--n must be" in cli.error("plan", "--labels", 30, "--rho2", 0.4, "--n", 20, status=2)


@pytest.mark.parametrize("output", FORMATS)
def test_every_format(cli, output):
    for command in ("compare", "alignment"):
        assert "m2" in cli(command, write("s.csv", judged_board()), "--human", "human", "--format", output)
    assert "300" in cli("plan", "--labels", 30, "--rho2", 0.4, "--n", 300, "--format", output)


def test_the_ppi_tests_are_public_and_agree_with_compare():
    board = judged_board(skill=(0.5, 0), bias=(0, 0))
    judge, human = (board.pivot(index="model", columns="item", values=name).to_numpy() for name in ("score", "human"))
    found = auditor.ppi_ttest_rel(*judge, human=human, score_range=(1, 5))
    [pair] = auditor.compare(board, human="human", range=(1, 5)).pairs
    assert isinstance(found, auditor.PPITestResult)
    assert (found.estimate, found.pvalue) == pytest.approx((pair.gap, pair.p_value))
    with pytest.raises(auditor.DataError, match="Too few human labels"):
        auditor.ppi_kruskal(*judge, human=np.full_like(human, np.nan))


def test_what_holds_no_items_or_several_benchmarks_is_refused(cli):
    assert "holds sums and no items" in cli.error("compare", "mmlu-pro")
    assert "cannot take human labels" in cli.error("audit", "mmlu-pro", "--human", "human")
    write("s.csv", pd.concat([wins(5, 1, 20, benchmark=name) for name in "xy"]))
    assert "Choose one with --benchmark" in cli.error("compare", "s.csv")
    assert "--human" in cli.error("alignment", "s.csv", status=2)


@pytest.mark.parametrize("name", ["nq301", "wmt23-zhen", "summeval-coherence", "hanna-coherence"])
def test_real_judged_sets_fit_80_columns_and_cover_the_full_labels(cli, name):
    board = pd.read_parquet(shared(f"data/judge-{name}.parquet"))
    labelled = np.random.default_rng(0).choice(sorted(set(board.item)), 40, replace=False)
    write("s.csv", board.assign(human=board.human.where(board.item.isin(labelled))))
    truth = board.groupby("model").human.mean()
    pairs = auditor.compare("s.csv", human="human").pairs
    assert all(pair.ci_low <= truth[pair.a] - truth[pair.b] <= pair.ci_high for pair in pairs)
    for command in ("compare", "alignment", "audit"):
        assert max(map(len, cli(command, "s.csv", "--human", "human").splitlines())) <= 80


def judge_of_one_model(seed):
    """The judge follows only m0, so that m1's corrected mean is much less precise than the gap."""
    random = np.random.default_rng(seed)
    truth = random.normal(3, 1, 300) + random.normal([[0.1], [0]], 0.1, (2, 300))
    board = table({"m0": truth[0], "m1": random.normal(3, 1, 300)})
    return board.assign(human=np.where(np.arange(300) < 40, truth, np.nan).ravel())


def test_the_gap_and_not_the_corrected_mean_says_who_is_better(cli):
    boards = (judge_of_one_model(seed) for seed in range(20))
    write("s.csv", next(board for board in boards if auditor.compare(board, human="human").pairs[0].reversed))
    page = cli.words("compare", "s.csv", "--human", "human")
    assert "m1 is first by its score, but m0 leads it" in page
    assert "m1 has the higher rank by its corrected mean, but m0 is shown to be better" in page


def test_showing_fewer_pairs_does_not_clear_the_judge():
    board = judged_board(bias=(0, 0, 1.2), skill=(1.2, 0, -0.6))
    assert auditor.compare(board, human="human", top=2).judge_alone.reversed == 1


def test_a_judge_on_another_scale_is_warned_of():
    board = judged_board()
    for rescaled in (board.score * 20, (board.score - 1) / 4):
        for command in (auditor.compare, auditor.audit, auditor.judge_alignment):
            found = codes(command(board.assign(score=rescaled), human="human"))
            assert ("other_scale" in found, "bias_varies" in found) == (True, False)
    assert "other_scale" not in codes(auditor.compare(judged_board(bias=(1, 1, 1)), human="human"))
