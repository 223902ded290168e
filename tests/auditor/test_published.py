"""Boards of published scores: what is read as one, what it says, and what each command does with it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import auditor
from tests.boards import codes, figures, random_board, said, seeds, shared, wins, write
from tests.harnesses import lm_eval, parquet, right
from tests.leaderboards import v1_table

PAPER = "model,score,n\nours,85.2,1319\nbase,84.1,1319\nother,80.3,1319\nweak,60.0,1319\ntwin,59.9,1319\n"
WIDE = "model,mmlu,gsm8k,params\nours,71.2,85.2,7\nbase,70.1,-,7\nother,65.0,80.3,13\n"


def audit(text, **options):
    return auditor.audit(write("t.csv", text), **options)


def calls(result):
    return [pair.call for pair in result.pairs]


def kind(result):
    return result.benchmarks[0].kind


def test_each_call_and_its_words(cli):
    result = audit(PAPER)
    assert (kind(result), calls(result)) == ("published", ["depends", "depends", "real", "too_close"])
    assert [pair.verdict for pair in result.pairs] == ["depends", "depends", "resolved", "unresolved"]
    first = result.pairs[0]
    # 1,124 and 1,109 right: at best they differ on 15 items, and at worst on all 405 that either gets wrong.
    worst = 2 * stats.binom.cdf(195, 405, 0.5) - stats.binom.pmf(195, 405, 0.5)
    assert (first.p_low, first.p_high, first.p_value) == pytest.approx((2**-15, worst, worst))
    assert first.rho_needed == pytest.approx(0.92, abs=0.01)
    assert [(m.rank_low, m.rank_high) for m in result.models] == [(1, 2), (1, 3), (2, 3), (4, 5), (4, 5)]
    page = cli.words("audit", "t.csv")
    assert "The scores alone decide 2 of the 4 gaps between neighbours, and 2 depend on the items." in page
    assert "+3.8 depends" in page
    # Among fewer pairs that lead is significant at both ends, and only narrow at one.
    assert "+3.8 depends +" in cli.words("audit", "t.csv", "--exclude", "weak,twin")
    assert "very unlikely" in page


@pytest.mark.parametrize(
    "command",
    [
        "audit",
        "audit --details",
        "audit --focus base",
        "audit --format markdown",
        "audit --format json",
        "pair ours base",
        "pair weak twin --details",
        "pair ours weak --require better",
    ],
)
@pytest.mark.parametrize("table", [PAPER, "model,score,se\nours,1300,5\nbase,1290,4\nweak,1100,5\ntwin,1100,6\n"])
def test_every_answer_says_that_it_rests_on_the_scores(cli, command, table):
    name, *rest = command.split()
    page = cli.words(name, write("t.csv", table), *rest)
    assert "This rests on the scores alone" in page
    assert " 0 items" not in page


@pytest.mark.parametrize("seed", seeds(10, 2))
def test_the_items_never_contradict_the_scores(seed):
    items = random_board(seed, models=8, items=300, clusters=0)[["model", "item", "score"]]
    means = items.groupby("model").score.mean().round(3).reset_index()
    options = {"pairs": "all", "lenses": "fixed,multiplicity"}
    full, alone = auditor.audit(items, **options), auditor.audit(means, n=300, **options)
    truth = {(pair.a, pair.b): pair for pair in full.pairs}
    for pair in alone.pairs:
        true = truth[pair.a, pair.b]
        assert pair.p_low * (1 - 1e-9) <= true.p_value <= pair.p_high * (1 + 1e-9)
        assert pair.fixed_q_low * (1 - 1e-9) <= true.fixed_q <= pair.fixed_q_high * (1 + 1e-9)
        assert pair.ci_low - 1e-9 <= true.ci_low <= true.ci_high <= pair.ci_high + 1e-9
        assert pair.call in ("depends", true.call)
        assert pair.verdict in ("depends", true.verdict)
    for wide, narrow in zip(alone.models, full.models, strict=True):
        assert wide.rank_low <= narrow.rank_low <= narrow.rank_high <= wide.rank_high
    assert set(calls(alone)) > {"real"}


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("model,score,n\na,0.852,1319\nb,0.841,1319\n", {}),
        ('Method,Accuracy,N\na,**85.2%**,"1,319"\nb,84.1%†,"1,319"\n', {}),
        ("model;score\na;85,2\nb;84,1\n", {"n": 1319}),
        ("model,GSM8K\na,85.2\nb,84.1\n", {"n": 1319}),
        ("model,GSM8K\na,85.2\nb,84.1\n", {"n": "gsm8k=1,319"}),
        ("benchmark,n,a,b\ngsm8k,1319,85.2,84.1\n", {}),
        ("model,task,score\na,gsm8k,85.2\nb,gsm8k,84.1\n", {"n": {"gsm8k": 1319}}),
        ("model,correct,n\na,1124,1319\nb,1109,1319\n", {"range": (0, 1319)}),
        ("model,acc,acc_stderr,n\na,0.852,0.0098,1319\nb,0.841,0.0101,1319\n", {}),
        ({"a": 0.852, "b": 0.841}, {"n": 1319}),
        (pd.DataFrame({"gsm8k": [0.852 * 100, 0.841 * 100]}, index=["a", "b"]), {"n": {"gsm8k": 1319}}),
    ],
)
def test_the_ways_to_write_one_table(target, options):
    result = auditor.audit(write("t.csv", target) if isinstance(target, str) else target, **options)
    [pair] = result.pairs
    assert (pair.a, pair.n, pair.p_low, codes(result)) == ("a", 1319, 2**-15, ["scores_alone"])
    assert result.models[0].score == pytest.approx(0.852, abs=2e-4)


def test_rounding_widens_the_bounds():
    def pair(a, b):
        return audit(f"model,score\na,{a}\nb,{b}\n", n=10_000).pairs[0]

    assert (pair("85.00", "84.00").p_low, pair("85.0", "84.0").p_low) == (2**-100, 2**-110)
    assert (pair(85, 84).p_high, pair(85, 84).p_low, pair(85, 84.1).p_low) == (1, 2**-200, 2**-100)
    assert (pair(85, 85).call, pair("85.00", "85.00").call) == ("depends", "too_close")


def test_repeated_scores_are_tested_once_with_the_same_result(monkeypatch):
    table = PAPER + "copy,85.2,1319\nshort,84.1,1000\n"
    once = figures(audit(table, pairs="all"))
    monkeypatch.setattr("auditor.rankings.published.MOST_DISTINCT", 0)
    assert figures(audit(table, pairs="all")) == once


def test_lower_is_better_turns_the_order_and_keeps_the_bounds():
    turned, plain = audit(PAPER, lower_is_better=True).pairs[-1], audit(PAPER).pairs[0]
    assert (turned.a, turned.b) == ("base", "ours")
    assert (turned.gap, turned.p_high, turned.ci_low) == pytest.approx((plain.gap, plain.p_high, plain.ci_low))


def test_a_score_that_no_count_gives_is_named_and_never_surely_too_close():
    rows = "".join(f"m{k},{100 * k / 164:.1f}\n" for k in range(100, 106))
    result = audit(f"model,score\nodd,64.3\n{rows}", n=164)
    assert "odd (64.3% of 164)" in said(result, "impossible_score")
    assert calls(result) == ["depends", *["too_close"] * 5]
    # Where many miss, those that fit do so by luck.
    assert calls(audit("model,score\na,64.3\nb,63.7\nc,62.2\nd,61.6\n", n=164)) == ["depends"] * 3


def test_unlike_sizes_can_be_real_but_not_too_close_and_count_against_a_gate():
    result = audit("model,score,n\na,90.0,500\nb,89.8,500\nc,89.0,100\nd,30.0,500\n")
    assert calls(result) == ["too_close", "depends", "real"]
    assert "c has 100 items, and not 500" in said(result, "unlike_sizes")
    assert not auditor.pair("t.csv", "c", "d", require="better").requirement.passed
    assert auditor.pair("t.csv", "b", "d", require="better").requirement.passed


def test_a_gap_on_too_few_items_is_not_counted_as_decided(cli):
    page = cli.words("audit", write("t.csv", "model,score,n\na,85.0,1000\nb,84.0,1000\nc,50.0,1000\nd,20.0,10\n"))
    assert "decide 1 of the 2 gaps with enough items" in page


def test_a_macro_average_has_no_call_without_its_errors(cli):
    result = audit(PAPER, average="macro")
    assert (set(calls(result)), "no_bounds" in codes(result)) == ({"depends"}, True)
    assert "depends" in cli("pair", "t.csv", "ours", "twin", "--average", "macro", "--details")
    assert calls(audit("model,score,se,n\na,80.0,1.0,900\nb,70.0,1.0,900\n", average="macro")) == ["real"]


@pytest.mark.parametrize(
    ("header", "a", "b"),
    [
        ("se", "2.000", "1.000"),
        ("ci_low,ci_high", "106.080,112.000", "99.000,101.960"),
        ("95% CI", "+3.920/-1.000", "±1.960"),
        ("CI", '"(-3.920, +2.000)"', '"[98.040, 101.000]"'),
    ],
)
def test_stated_errors_add_up(header, a, b):
    [pair] = audit(f"model,score,{header}\na,110.000,{a}\nb,100.000,{b}\n").pairs
    assert (pair.se, pair.p_low) == pytest.approx((3, 0), rel=1e-3)
    assert pair.p_high == pytest.approx(2 * stats.norm.sf(10 / 3), rel=0.02)


def test_the_spread_between_seeds_does_not_pass_for_the_luck_of_the_items():
    assert calls(audit("model,score\na,85.2 ± 0.1\nb,84.1 ± 0.1\n", n=1319)) == ["depends"]
    assert "small_errors" in codes(audit("model,score,se\na,85.2,0.1\nb,84.1,0.1\n", n=1319))
    assert calls(audit("model,score,std\na,85.2,0.1\nb,84.1,0.1\n", n=1319)) == ["depends"]


def test_a_table_of_benchmarks_reads_only_the_columns_that_have_a_size():
    result = audit(WIDE, n=["mmlu=14042", "gsm8k=1319"])
    assert [(b.benchmark, b.items, b.models) for b in result.benchmarks] == [("mmlu", 14042, 3), ("gsm8k", 1319, 2)]
    assert "'params'" in said(result, "unsized_columns")
    assert "base on gsm8k" in said(result, "no_published_score")


def test_items_stay_items_whatever_their_other_columns():
    items = wins(9, 2, 40).assign(n=40, se=0.1)
    assert kind(auditor.audit(items)) == kind(auditor.audit(items.drop(columns="item"), match="row")) == "items"
    # As released, these columns are items unless --n says otherwise.
    assert kind(audit(WIDE.replace("params", "n").replace("-", ""))) == "items"
    for model, rows in items.groupby("model"):
        write(f"runs/{model}.csv", rows)
    write("runs/summary.csv", "model,score,n\nA,0.6,40\nB,0.4,40\n")
    assert kind(auditor.audit("runs")) == "items"


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("model,n,score\na,1,1\na,2,0\nb,1,0\nb,2,0\n", "", "has no item column"),
        ("model,task,score,n\na,x,1,20\na,y,0,20\nb,x,0,20\nb,y,0,20\n", "", "has no item column"),
        ("model,score\na,85.2\nb,84.1\n", "", "--n N"),
        ("model,item,score\na,q,1\nb,q,0\n", "--n 100", "has the item column 'item'"),
        ("model,score\na,1\na,0\nb,1\nb,1\n", "--n 100", "has 'a' twice"),
        ("model,seed,score\na,1,50\nb,1,40\n", "--n 100", "has the run column 'seed'"),
        (WIDE, "--n 100", "--n mmlu=N"),
        (WIDE, "--n mlu=100", "Did you mean 'mmlu'?"),
        (PAPER, "--n 1000", "the table gives 1,319 items, and --n 1,000"),
        (PAPER, "--n gsm8k=1319", "so write --n 1319"),
        (PAPER, "--n 0", "whole number of items"),
        (PAPER, "--missing wrong", "cannot take --missing wrong"),
        (PAPER, "--metric pass@3", "with no option for items"),
        (PAPER, "--chance 0.25", "cannot take --chance"),
        (PAPER, "--rename ours=base", "two models"),
        (PAPER, "--range 0 1", "outside the range"),
        ("model,x,y\na,85.2,0.4\nb,84.1,0.9\n", "--n x=1000 --n y=1000", "--range 0 100"),
        ("model,correct,n\na,45,80\nb,60,80\n", "", "could be counts or percentages"),
        ("model,score,n\na,1250,900\nb,1200,900\n", "", "neither fractions nor percentages"),
        ("model,score,n\na,85%,900\nb,0.8,900\n", "", "has no %"),
        ("model,score,n\na,high,900\nb,0.8,900\n", "", "'high' is not a number"),
        ("model,score,n\na,0.5,10\nb,0.8,10\n", "", "under 15 items"),
        ("model,score,n\na,0.5,\nb,0.8,100\n", "", "no number of items and no standard error"),
        ("model,score,low,high\na,50,51,55\nb,40,38,42\n", "", "does not hold the score"),
    ],
)
def test_what_is_unclear_is_refused(cli, table, options, cause):
    result = cli.run("audit", write("t.csv", table), *options.split(), status=2 if options == "--n 0" else 1)
    assert cause in result.stderr


@pytest.mark.parametrize("target", ["t.csv", "aider-polyglot"])
@pytest.mark.parametrize("command", ["compare {}", "label {}", "order {}", "diff o3 ours --in {}"])
def test_work_on_items_is_refused_with_the_cause(cli, command, target):
    write("t.csv", PAPER)
    assert "has published scores and no items" in cli.error(*command.format(target).split())


def test_a_stored_or_exported_board_gives_the_same_audit(cli):
    options, direct = {"n": {"mmlu": 14042, "gsm8k": 1319}}, audit(WIDE, n=["mmlu=14042", "gsm8k=1319"])
    assert auditor.pull("t.csv", "b", **options).board.items == 15361
    assert not auditor.pull("t.csv", "b", **options).changed
    auditor.export("b", "b.tally")
    for target in ("b", "b.tally"):
        assert (figures(auditor.audit(target)), codes(auditor.audit(target))) == (figures(direct), codes(direct))
        narrowed = auditor.audit(target, benchmark="mmlu", rename="ours=z", exclude="base")
        assert [(model.model, model.score) for model in narrowed.models] == [
            ("z", pytest.approx(0.712)),
            ("other", 0.65),
        ]
        assert "Leave out --n" in cli.error("audit", target, "--n", 5)
        assert "Leave out --range" in cli.error("audit", target, "--range", 0, 100)
    with pytest.raises(auditor.InputError, match="no items"):
        auditor.read("b")
    assert "holds published scores" in cli.error("pull", write("items.csv", random_board(1)), "--as", "b")


def test_a_watched_board_has_claims_changes_and_a_history(cli):
    claim = '[[board.claim]]\nmodel = "a"\nbeats = "b"\n'
    write("w.toml", f'[[board]]\nname = "b"\nsource = "t.csv"\nn = 1000\n{claim}')
    statuses = []
    for score in (71.5, 85.0):
        write("t.csv", f"model,score\na,{score}\nb,70.1\n")
        [board] = auditor.check("w.toml").boards
        statuses += [board.claims[0].status]
    assert statuses == ["undecided", "supported"]
    assert {"scores_revised", "verdict_changed"} <= {change.kind for change in board.changes}
    assert [pair.call for pair in auditor.history("b", pair=("a", "b")).pairs] == ["depends", "real"]
    assert "rests on the scores alone" in cli.words("history", "b", "--pair", "a", "b")


@pytest.mark.parametrize("table", [PAPER, "model,score,se\nours,1300,5\nbase,1290,4\nweak,1100,5\n"])
def test_a_report_has_the_calls_and_the_caveat(table):
    write("t.csv", table)
    auditor.report("t.csv", "board.html")
    auditor.report("t.csv", "pair.md", pair=("ours", "base"))
    for page in map(Path.read_text, map(Path, ("board.html", "pair.md"))):
        assert "cannot tell whether that is luck" in page
        assert "This rests on the scores alone" in page
        assert "tested in the worst case" in page


def test_a_plan_needs_no_correlation(cli):
    plan, [pair] = auditor.plan(0.852, 0.841, n=1319), audit("model,score\na,85.2\nb,84.1\n", n=1319).pairs
    assert (plan.call, plan.p_low, plan.p_high, plan.rho_needed) == (
        "depends",
        pair.p_low,
        pair.p_high,
        pair.rho_needed,
    )
    k = (stats.norm.isf(0.025) + stats.norm.ppf(0.8)) ** 2
    assert [plan.n_star_low, plan.n_star_high] == [np.ceil(k * (psi / 0.011**2 - 1)) for psi in (0.011, 0.307)]
    assert plan.n_star == auditor.plan(0.852, 0.841, 0.4).n_star
    assert [auditor.plan(0.852, p, n=1319).call for p in (0.85, 0.6, 0.852)] == ["too_close", "real", "too_close"]
    assert codes(auditor.plan(0.857, 0.6, n=164)) == ["impossible_score"]
    # These two cannot correlate by as much as is typical.
    assert auditor.plan(0.95, 0.1).rho == pytest.approx(np.sqrt(0.1 * 0.05 / (0.9 * 0.95)))
    assert "0.92 or more" in cli.words("plan", "--p-a", 0.852, "--p-b", 0.841, "--n", 1319)


def without_samples(model, tasks, **more):
    for file in Path(lm_eval(model, tasks, **more)).glob("samples*"):
        file.unlink()


def test_results_files_are_a_board_only_where_there_are_no_samples(cli):
    without_samples("a", {"piqa": right(90, 100)})
    assert "--log_samples" in cli.error("audit", "results")
    without_samples("b", {"piqa": right(40, 100)})
    result = auditor.audit("results")
    assert (kind(result), calls(result), result.pairs[0].n, result.source.partial) == (
        "published",
        ["real"],
        100,
        False,
    )
    assert "--log_samples" in cli.error("compare", "results")
    assert "--log_samples" in cli.error("diff", "results/a", "results/b")
    for model in "cd":
        lm_eval(model, {"piqa": right(50, 100)})
    result = auditor.audit("results")
    assert (kind(result), [model.model for model in result.models]) == ("items", ["c", "d"])
    assert "only aggregate results" in said(result, "no_samples")


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_a_group_of_results_is_averaged_as_the_harness_did(average):
    for model, (x, y) in {"a": (0.9, 0.8), "b": (0.5, 0.75)}.items():
        whole = (x + y) / 2 if average == "macro" else (20 * x + 80 * y) / 100
        results = {"g_x": {"acc,none": x, "acc_stderr,none": 0.06}, "g_y": {"acc,none": y, "acc_stderr,none": 0.08}}
        tasks = {"g_x": right(1, 20), "g_y": right(1, 80)}
        published = results | {"g": {"acc,none": whole}}
        without_samples(model, tasks, published=published, group_subtasks={"g": list(tasks)})
    result = auditor.audit("results")
    assert (result.models[1].score, result.benchmarks[0].average) == (pytest.approx(whole), average)
    [pair] = result.pairs
    assert (pair.p_low, pair.se) == pytest.approx((0, 0.1)) if average == "macro" else pair.p_low == 2**-12


def test_aiders_runs_are_told_apart_and_counted_as_published(cli):
    def run(model, edit_format, cases, passed, rate):
        figures = {"test_cases": cases, "total_tests": 200, "pass_num_2": passed, "pass_rate_2": rate}
        return {"model": model, "edit_format": edit_format} | figures

    runs = [run("a", "diff", 200, 150, 75.0), run("a", "whole", 198, 100, 50.0), run("b", "diff", 160, 40, 25.0)]
    result = auditor.audit(write("board.yml", json.dumps(runs)))
    expected = [("a (diff)", 0.75, 200), ("a (whole)", 0.5, 200), ("b", 0.25, 160)]
    assert [(model.model, model.score, model.n) for model in result.models] == expected
    assert "not one of Aider's leaderboards" in cli.error("audit", write("config.yml", "model: a\n"))
    assert "not valid YAML" in cli.error("audit", write("cut.yml", "- model: [a\n"))


def test_the_shipped_board_is_aiders():
    result = auditor.audit("aider-polyglot")
    assert (result.models[0].model, result.models[0].score, result.benchmarks[0].models) == ("gpt-5 (high)", 0.88, 69)
    assert "Aider-AI/aider" in result.source.credit
    assert figures(result) == figures(auditor.audit(shared("samples/scores-only/polyglot_leaderboard.yml")))


def test_the_first_open_llm_leaderboards_table_needs_no_run(servers, cli):
    scores = {"HellaSwag": 80.0, "Winogrande": None, "GSM8K": 50.04}
    rows = [
        {"fullname": "o/a", "Precision": precision, "ARC": arc} for precision, arc in (("4bit", 59.73), ("x", 42.66))
    ]
    v1_table(servers, [row | scores for row in rows])
    pulled = auditor.pull("oll-v1", "b", published=True)
    assert (pulled.board.benchmarks, len(servers.downloads())) == (3, 1)
    assert "mmlu is a macro average" in said(pulled, "skipped_benchmark")
    [pair] = auditor.audit("b", benchmark="arc").pairs
    assert (pair.a, pair.n, pair.p_low) == ("o_a_4bit", 1172, 2**-200)
    assert "macro average" in cli.error("pull", "oll-v1", "--published", "--benchmark", "mmlu", "--as", "c")
    assert "Leave out --published" in cli.error("pull", write("i.csv", random_board(1)), "--published", "--as", "c")


def test_the_real_table_of_the_second_open_llm_leaderboard(servers):
    table = pd.read_csv(shared("samples/oll-v2-contents/open_llm_official.csv"), keep_default_na=False)
    servers.hub["open-llm-leaderboard/contents"] = {"data/train-00000.parquet": parquet(table.to_dict("records"))}
    auditor.pull("oll-v2", "b", published=True)
    result = auditor.audit("b")
    sizes = [("gpqa", 546), ("math", 1324), ("mmlu-pro", 12032)]
    assert [(b.benchmark, b.items, b.models) for b in result.benchmarks] == [
        (*s, table.eval_name.nunique()) for s in sizes
    ]
    best = next(model for model in result.models if model.benchmark == "mmlu-pro")
    assert best.model == table.eval_name[table["MMLU-PRO Raw"].idxmax()]
    assert {pair.call for pair in result.pairs if pair.benchmark == "gpqa"} == {"depends"}
    # Two of its rows were not scored on the board's items.
    assert said(result, "impossible_score").count("% of") == 2
    assert "gpt2_float16 (10% of 12,032)" in said(result, "impossible_score")
    assert auditor.pull("oll-v2", "c", published=True, benchmark="math", best=5).board.models == 5


def test_a_task_with_no_standard_error_is_skipped_for_that_reason():
    for model in "ab":
        published = {"piqa": {"acc,none": 0.5}, "wmt": {"bleu,none": 30.1, "bleu_stderr,none": "N/A"}}
        without_samples(model, {"piqa": right(50, 100), "wmt": right(50, 100)}, published=published)
    assert "have no standard error for a and b" in said(auditor.audit("results"), "skipped_benchmark")


def test_shares_of_an_unknown_size_are_judged_by_their_errors():
    [pair] = audit("model,score,se\na,0.60,0.02\nb,0.58,0.02\n").pairs
    # Rounding allows errors of 0.025 each, and a lead from 0.01 to 0.03.
    half, k = 0.05 * stats.norm.isf(0.025), (stats.norm.isf(0.025) + stats.norm.ppf(0.8)) ** 2
    assert (pair.se, pair.ci_low, pair.ci_high) == pytest.approx((0.05, 0.01 - half, 0.03 + half))
    assert (pair.p_high, pair.rho_needed) == pytest.approx((2 * stats.norm.sf(0.2), 1 - 0.01**2 / k / (2 * 0.025**2)))


def test_a_first_lead_that_is_not_luck_is_not_also_left_open(cli):
    write("t.csv", "model,x,y,z\na,86.4,70.1,90.0\nb,82.3,64.0,50.0\nc,70.9,52.4,40.0\n")
    page = cli.words("audit", "t.csv", "--n", "x=1319", "--n", "y=164")
    assert (
        "first place is not luck: a on x. On x the items would decide only whether the first lead is narrow or real. "
        "On y the scores alone cannot tell whether the first lead is luck."
    ) in page
    assert "On z there are too few items" in cli.words("audit", "t.csv", "--n", "x=1319", "--n", "z=10")


def test_the_notes_say_why_no_correlation_is_known_and_claim_no_items(cli):
    page = cli.words("audit", write("t.csv", "model,x\na,60.0 ± 0.4\nb,55.0 ± 0.5\nc,54.1 ± 0.3\n"), "--n", 1319)
    assert ("depends not known" in page, '"Not known": ' in page) == (True, True)
    assert ("sharper test" in page, "which items a model wins" in page) == (True, False)
    assert "to work out a correlation" in Path(auditor.report("t.csv", "t.md", n=1319).path).read_text()
    assert "Not known" not in cli.words("audit", write("t.csv", PAPER))
