"""The errors of published scores: their units, and the ways in which papers write them."""

import pytest

import auditor
from tests.boards import codes, figures, said, shared, write


def audit(text, **options):
    return auditor.audit(write("t.csv", text), **options)


def gap(result):
    [pair] = result.pairs
    return pair.call, pair.se, pair.p_low, pair.p_high


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("model,score,se\na,60.0%,0.02\nb,58.0%,0.02\n", {}),
        ("model,score,se\na,60.0,0.02\nb,58.0,0.02\n", {}),
        ("model,score,se\na,60.0,0.02\nb,58.0,0.02\n", {"n": 600}),
        ("model,score,se\na,60.0,0.02\nb,58.0,0.02\n", {"range": (0, 100)}),
        ("model,score,se\na,60.0,0.091\nb,50.0,0.093\n", {}),
        ("model,score,se\na,60.0,1.4\nb,58.0,0.014\n", {}),
        ("model,score,se\na,8.1,0.005\nb,7.5,0.005\n", {}),
        ("model,score,ci\na,60.0,±0.04\nb,58.0,±0.04\n", {}),
        ("model,F1,F1 se\na,60.0,0.02\nb,58.0,0.02\n", {"n": "F1=600"}),
        ("model,ROUGE,ROUGE se\na,40.0,0.004\nb,39.8,0.004\n", {"n": "ROUGE=1000"}),
    ],
)
def test_errors_that_may_be_fractions_beside_percentages_are_refused(table, options):
    with pytest.raises(auditor.AuditorError, match="If the errors are fractions, multiply them by 100"):
        audit(table, **options)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("model,score,se\na,0.60,1.4\nb,0.58,1.4\n", {}),
        ("model,score,ci\na,0.60,±0.8\nb,0.58,±0.8\n", {}),
        ("model,score,se\na,0.800,0.18\nb,0.790,0.18\n", {"n": 50_000}),
        ("model,score\na,0.60 ± 1.4\nb,0.58 ± 1.4\n", {"n": 1319}),
    ],
)
def test_errors_in_points_beside_fractions_are_refused(table, options):
    with pytest.raises(auditor.AuditorError, match="divide them by 100"):
        audit(table, **options)


@pytest.mark.parametrize(
    ("table", "options", "warned"),
    [
        ("model,score,se\na,60.0%,0.02%\nb,58.0%,0.02%\n", {}, True),
        ("model,score,se\na,0.912,0.0004\nb,0.905,0.0004\n", {}, True),
        ("model,score,se\na,8.12,0.05\nb,7.50,0.05\n", {}, True),
        ("model,score,se\na,4.21,0.01\nb,4.10,0.01\n", {"range": (1, 5), "n": 5000}, False),
        ("model,score,se\na,60.0,0.02\nb,58.0,0.02\n", {"n": 6_000_000}, False),
        ("model,score,se\na,80.0,0.18\nb,78.0,0.18\n", {}, False),
        ("model,BERTScore,BERTScore se\na,91.2,0.05\nb,90.5,0.05\n", {"n": "BERTScore=1000"}, False),
        ("model,latency,latency se\na,61.2,0.01\nb,60.5,0.01\n", {"n": "latency=1000"}, False),
    ],
)
def test_errors_that_may_honestly_be_small_are_used(table, options, warned):
    result = audit(table, **options)
    assert (result.pairs[0].call, "small_errors" in codes(result)) == ("real", warned)


def test_an_error_far_below_that_of_the_items_gives_way_to_their_number():
    result = audit("model,score,se\na,60.0,0.2\nb,58.0,0.2\n", n=600)
    assert "the number of items bounds these scores" in said(result, "small_errors")
    assert gap(result) == gap(audit("model,score\na,60.0 ± 0.2\nb,58.0 ± 0.2\n", n=600))
    assert result.pairs[0].call == "depends"


def test_a_perfect_score_is_not_taken_to_have_no_error():
    stated = audit("model,score,se\na,1.000,0.000\nb,0.800,0.074\n", n=30)
    assert gap(stated) == gap(audit("model,score\na,1.000\nb,0.800\n", n=30))


@pytest.mark.parametrize(
    ("table", "n"),
    [
        *((f"model,score,{name}\n", 1319) for name in ("std", "SD", "stdev", "Std. Dev.", "score_std", "±")),
        ("model,acc,std_acc\n", 1319),
        ("model,acc_mean,acc_std\n", 1319),
        ("model,x,x std\n", 1319),
        ("model,x,x (SD)\n", "x=1319"),
        ("model,x,x ±\n", "x=1319"),
        ("model,x,std\n", "x=1319"),
        ("benchmark,a,a std,b,b std\nx,60.0,{0},50.0,{1}\n", 1319),
        ("model,task,score,std\na,x,60.0,{0}\nb,x,50.0,{1}\n", 1319),
        ("model,x\na,60.0 ({0})\nb,50.0 ({1})\n", "x=1319"),
        ("model,x\na,**60.0** [{0}]†\nb,$50.0_{{{1}}}$\n", 1319),
    ],
)
def test_a_spread_gives_one_answer_however_it_is_written(table, n):
    table += "" if "{0}" in table else "a,60.0,{0}\nb,50.0,{1}\n"
    for spreads, call in (((6.4, 7.5), "depends"), ((0.4, 0.5), "real")):
        result = audit(table.format(*spreads), n=n)
        assert gap(result) == gap(audit("model,x\na,60.0 ± {}\nb,50.0 ± {}\n".format(*spreads), n=1319))
        assert (result.pairs[0].call, "read as a ± is" in said(result, "doubtful_column")) == (call, True)


def test_a_standard_deviation_of_the_items_is_no_error():
    plain = audit("model,score\na,60.0\nb,50.0\n", n=1000)
    assert gap(audit("model,score,std\na,60.0,49.0\nb,50.0,50.0\n", n=1000)) == gap(plain)
    both = audit("model,score,std,se\na,160.0,30.0,1.0\nb,150.0,30.0,1.0\n")
    assert (both.pairs[0].call, "is not used" in said(both, "doubtful_column")) == ("real", True)


def test_a_spread_that_belongs_to_no_score_is_named():
    assert "'seed_var'" in said(audit("model,score,seed_var\na,60.0,9\nb,50.0,9\n", n=1000), "doubtful_column")
    assert "'std'" in said(audit("model,x,y,std\na,60.0,1.5,9\nb,50.0,2.5,9\n", n="x=1000"), "doubtful_column")
    assert len(audit("benchmark,o3,o3 high\nx,60.0,70.0\n", n=1000).models) == 2
    assert audit("model,x,SD\na,60.0,70.0\nb,50.0,40.0\n", n="SD=1000").models[0].score == 0.7


@pytest.mark.parametrize(
    "cell", ["[52.1, 67.9]", "(52.1,67.9)", "(95% CI 52.1\N{EN DASH}67.9)", "(52.1 to 67.9)", "(+7.9/-7.9)"]
)
def test_an_interval_in_a_cell_is_read_as_one_in_a_column(cell):
    result = audit(f'model,score\na,"60.0 {cell}"\nb,"50.0 [42.0, 58.0]"\n', n=1319)
    assert gap(result) == pytest.approx(gap(audit("model,score,ci\na,60.0,±7.9\nb,50.0,±8.0\n", n=1319)))
    assert "95% interval" in said(result, "doubtful_column")


def test_a_gain_in_brackets_is_no_error():
    result = audit("model,x\na,60.0 (+10.0)\nb,50.0\nc,34.1 ± 6.0 (↓15.9)\n", n=1319)
    assert figures(result) == figures(audit("model,x\na,60.0\nb,50.0\nc,34.1 (±6.0)\n", n=1319))
    assert "gain" in said(result, "doubtful_column")


@pytest.mark.parametrize(
    "cell", ["60.0 (792)", "60.0 (3)", "60.0 (1,319)", "60.0 (6/100)", "45 (75.0%)", "60.0 (5-shot)", "60.0 (+1, +3)"]
)
def test_other_brackets_are_refused_with_advice_that_keeps_them(cell):
    with pytest.raises(auditor.AuditorError, match=r"after the score is\. Write a spread after a ±"):
        audit(f'model,x\na,"{cell}"\nb,50.0\n', n="x=1319")


def test_a_dict_takes_cells_as_a_table_does():
    cells = {"a": "60.0 ± 6.4", "b": 55.5, "c": None}
    assert figures(auditor.audit(cells, n=1319)) == figures(audit("model,score\na,60.0 ± 6.4\nb,55.5\nc,\n", n=1319))
    with pytest.raises(auditor.AuditorError, match="n="):
        auditor.audit(cells)


def test_the_baseline_of_a_win_rate_has_no_error_and_puts_no_unit_in_doubt():
    rows = 'a,82.6,"(-1.9, +2.0)"\nb,61.0,"(-2.2, +2.1)"\nbaseline,50.0,"(-0.00, +0.00)"\n'
    assert [pair.call for pair in auditor.audit(write("t.csv", f"model,score,CI\n{rows}")).pairs] == ["real"] * 2


def test_arena_hards_own_table_needs_no_option():
    result = auditor.audit(shared("samples/scores-only/arena_hard_leaderboard_20240731.csv"))
    assert (result.models[0].model, result.models[0].score) == ("gpt-4-turbo-2024-04-09", 82.63)
