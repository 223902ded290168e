"""One answer: the call, the tiers and the sentences agree with each other, and between commands."""

import csv
import re
from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from auditor.output.numbers import rough_size
from tests.boards import ROOT, codes, examples, judged_board, random_board, table, wins, write

THREE_ANSWERS = ROOT / "tests/cases/one-file-three-answers/ab.csv"
BEATS = ("real", "real_here", "narrow")


def words(result, **options):
    return " ".join(result.text(**options).split())


@examples(25)
@given(
    st.integers(0, 9999),
    st.sampled_from(["binary", "fraction", "unbounded"]),
    st.sampled_from([0, 0.1, 0.8]),
    st.booleans(),
)
def test_calls_tiers_and_rank_intervals_agree(seed, kind, missing, lower_is_better):
    board = random_board(seed, kind, models=6, missing=missing, items=160)
    audit = auditor.audit(board, top=0, pairs="all", lower_is_better=lower_is_better)
    beats = {(p.rank_b, p.rank_a) if p.reversed else (p.rank_a, p.rank_b) for p in audit.pairs if p.call in BEATS}
    tier = 1
    for model in audit.models:
        assert model.rank_low == 1 + sum(loser == model.rank for _, loser in beats)
        assert model.rank_high == 6 - sum(winner == model.rank for winner, _ in beats)
        assert model.tier == tier
        tier += beats >= set(product(range(1, model.rank + 1), range(model.rank + 1, 7)))
    for pair in audit.pairs:
        if pair.p_adjusted is None or pair.p_adjusted > 0.05:
            assert pair.call == ("too_few_items" if pair.p_adjusted is None else "too_close")
        elif not pair.multiplicity_resolved:
            assert pair.call == "narrow"
        else:
            assert pair.call == ("real_here" if pair.clusters >= 5 and not pair.cluster_resolved else "real")
    assert audit.summary.best_set
    for result in (audit, auditor.audit(board, focus="m0")):
        assert max(map(len, (result.text() + result.text(details=True)).splitlines())) <= 80


def test_the_default_audit(cli):
    lines = cli("audit", "mmlu-pro").splitlines()
    assert len(lines) <= 37
    assert lines[:4] == [
        "MMLU-Pro: top 10 of 29 models, 12,032 items, 14 subjects (shipped snapshot)",
        "",
        "gemini-1.5-pro-002 is first, by 6.1 points. On these subjects that is not luck.",
        "The order within ranks 2-4, 5-6 and 7-8 is not settled.",
    ]
    page = " ".join(" ".join(lines).split())
    assert "1 gemini-1.5-pro-002 70.2 1 +6.1 real * 460" in page
    assert "3 DeepSeek-Coder-V2 ! 63.6 3-4 -0.9 too close > 12,032" in page
    assert page.count("lacks 1,681") == 1
    assert not re.search(r"\b(q|lens|fragile|resolved|unresolved|alpha|significant\w*)\b", page)


def test_a_fragile_gap_shows_the_lens_that_decides(cli):
    first = auditor.audit("mmlu-pro").pairs[0]
    assert first.fixed_q > 26 > 1 > first.cluster_q
    assert f"+6.15 14,000 {first.cluster_q:.2f} fragile:" in cli.words("audit", "mmlu-pro", "--details")


def test_one_file_gets_one_answer(cli):
    for command in (["audit"], ["compare"], ["pair", "new", "old", "--require", "better"]):
        arguments = command[0], THREE_ANSWERS, *command[1:]
        assert cli.json(*arguments)["pairs"][0]["call"] == "narrow"
        assert "narrow: " in cli.words(*arguments)


@pytest.mark.parametrize(
    "board", [random_board(3, models=4, items=300, clusters=8), judged_board(skill=(0.6, 0, -0.05))]
)
def test_compare_calls_a_pair_as_an_audit_does(board):
    options = {"human": "human", "range": (1, 5)} if "human" in board else {}
    compared, audit = auditor.compare(board, **options), auditor.audit(board, pairs="all", **options)
    assert [pair.call for pair in compared.pairs] == [pair.call for pair in audit.pairs]
    assert len({pair.call for pair in audit.pairs}) > 1
    assert [model.tier for model in compared.models] == [model.tier for model in audit.models]
    assert compared.best_set == audit.summary.best_set


def test_a_gate_that_passes_on_a_pair_that_is_too_close_says_why():
    board = pd.concat([wins(30, 14, 200), table({f"x{i}": [(j + i) % 2 for j in range(200)] for i in range(6)})])
    result = auditor.pair(board, "A", "B", require="better")
    assert (result.requirement.passed, result.call) == (True, "too_close")
    assert "both are true: this was asked in advance" in words(result)
    assert "not much worse" in words(auditor.pair(wins(5, 5, 400), "A", "B", require="not-worse", margin="5pt"))
    write("s.csv", board)
    claim = '[[board]]\nname = "b"\nsource = "s.csv"\n[[board.claim]]\nmodel = "A"\nbeats = "B"\ntest = "fixed"'
    assert "both are true" in words(auditor.check(write("w.toml", claim)))


def test_a_gap_that_may_be_a_tie_gets_no_number_of_items():
    result = auditor.pair("mmlu-pro", "jamba-1.5-large", "Qwen1.5-110B")
    assert result.pairs[0].fixed_n_star == 347181
    for page in (words(result), words(result, details=True)):
        assert "may be a tie" in page
        assert not re.search(r"\d{3},\d{3}", page)


@given(st.integers(1, 10**8), st.integers(1, 10**8) | st.integers(-300, 300))
def test_a_rough_size_has_two_digits_and_stays_on_its_side(needed, have):
    have = have if have > 300 else max(needed + have, 1)
    shown = int(rough_size(needed, have).replace(",", ""))
    assert len(str(shown).rstrip("0")) <= 2
    assert (shown > have) == (needed > have)
    assert abs(shown - needed) <= 0.1 * needed


def test_tied_models_share_a_rank():
    audit = auditor.audit(
        table({name: [1] * n + [0] * (40 - n) for name, n in {"c": 30, "a": 9, "b": 9, "d": 1}.items()})
    )
    assert [(model.rank, model.shared_rank) for model in audit.models] == [(1, 1), (2, 2), (3, 2), (4, 4)]
    assert re.findall(r"^ +(=?\d) +\w\b", str(audit), re.MULTILINE) == ["1", "=2", "=2", "4"]


def test_a_warning_marks_its_rows_and_is_said_once():
    scores = {"A": [1, 0, 1] * 20, "copy": [0, 1, 0] * 20, "copy-2": [0, 1, 0] * 20}
    page = words(auditor.audit(pd.concat([table(scores, benchmark=name) for name in ("x", "y")])))
    assert re.findall(r"(\S+) ! \d", page) == ["copy", "copy-2"]
    assert page.count("entered again") == 1
    assert "x and y: The same score" in page


@pytest.mark.parametrize("benchmarks", [3, 8])
def test_several_benchmarks_are_one_table_that_marks_who_could_be_best(benchmarks):
    board = pd.concat([random_board(i, models=4, benchmark=f"b{i}") for i in range(benchmarks)])
    audit = auditor.audit(board)
    names = [model.model for model in audit.models[:4]]
    rows = [re.findall(r"(\d+\.\d)( \^)?", line) for line in str(audit).split("\n\n", 2)[2].splitlines()]
    grid = [row for row in rows if len(row) > 3]
    by_benchmark = grid if benchmarks > 6 else list(zip(*grid, strict=True))
    for cells, benchmark in zip(by_benchmark, audit.benchmarks, strict=True):
        scores = {model.model: model.score for model in audit.models if model.benchmark == benchmark.benchmark}
        expected = [(f"{100 * scores[name]:.1f}", name in benchmark.summary.best_set) for name in names]
        assert [(score, bool(mark)) for score, mark in cells] == expected


def test_focus_counts_the_boards_own_calls():
    every = auditor.audit("swe-bench-verified", top=0, pairs="all")
    model = every.models[39].model
    result = auditor.audit("swe-bench-verified", focus=model)
    assert list(result.pairs) == [pair for pair in every.pairs if model in (pair.a, pair.b)]
    [focus], own = result.focus, every.models[39]
    assert (focus.beaten_by, focus.beats) == (own.rank_low - 1, 134 - own.rank_high)
    assert focus.too_close == own.rank_high - own.rank_low
    assert f"It is not the best: {focus.beaten_by} models beat it." in words(result)
    assert "It beats every other." in words(auditor.audit("mmlu-pro", focus="1"))


def test_the_lead_that_focus_asks_for_is_what_it_takes():
    board = random_board(5, "unbounded", models=4, clusters=0)
    last = auditor.audit(board).models[-1].model
    [focus] = auditor.audit(board, focus=last).focus

    def calls(share):
        lifted = board.assign(score=board.score + (board.model == last) * share * focus.gain_needed)
        return {pair.call for pair in auditor.audit(lifted, focus=last).pairs}

    assert calls(1.001) == {"real"}
    assert calls(0.9) != {"real"}


def test_rows_models_is_the_leaderboard_as_csv(cli):
    for command in (["audit", "mmlu-pro"], ["compare", THREE_ANSWERS]):
        rows = list(csv.DictReader(cli(*command, "--format", "csv", "--rows", "models").splitlines()))
        expected = cli.json(*command)["models"]
        assert [(row["model"], int(row["tier"])) for row in rows] == [(m["model"], m["tier"]) for m in expected]
        assert cli(*command, "--rows", "models").splitlines()[0] == ",".join(expected[0])
    assert "--rows" in cli.error("audit", "mmlu-pro", "--rows", "models", "--format", "json", status=2)


def test_a_result_prints_as_its_command_and_has_a_short_repr(cli):
    results = {
        ("audit", "mmlu-pro"): auditor.audit("mmlu-pro"),
        ("pair", "mmlu-pro", 1, 2): auditor.pair("mmlu-pro", 1, 2),
        ("compare", THREE_ANSWERS): auditor.compare(THREE_ANSWERS),
        ("plan", "--p-a", 0.6, "--p-b", 0.5, "--rho", 0.3): auditor.plan(0.6, 0.5, 0.3),
    }
    for command, result in results.items():
        assert f"{result}\n" == cli(*command)
        assert result.text(details=True) == cli(*command, "--details")
        assert 30 < len(repr(result)) < 200
    assert "b.tally" in repr(auditor.export(wins(1, 1, 20), "b.tally"))


def test_a_pair_follows_the_order_of_its_arguments():
    ahead, behind = (auditor.pair(wins(60, 20, 400), *names) for names in ("AB", "BA"))
    assert (ahead.call, ahead.lead, behind.call, behind.lead) == ("real", 0.1, "real", -0.1)
    assert ahead.interval == (ahead.pairs[0].ci_low, ahead.pairs[0].ci_high)
    assert behind.interval == (-ahead.interval[1], -ahead.interval[0])
    assert "short_name" not in codes(ahead)


def test_a_large_board_says_what_lead_its_own_calls_take():
    audit = auditor.audit("swe-bench-verified", top=0, pairs="all")
    takes = float(re.search(r"a lead takes about ([\d.]+) points", words(auditor.audit("swe-bench-verified")))[1]) / 100
    called = [
        sum(pair.call in BEATS for pair in pairs) / len(pairs)
        for pairs in (
            [pair for pair in audit.pairs if low * takes < pair.gap < high * takes]
            for low, high in ((0.6, 0.8), (1.3, 1.5))
        )
    ]
    assert called[0] < 0.2 < 0.8 < called[1]
