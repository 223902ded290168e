"""A paper's table as it is printed: what its headers, marks and averages say of its scores."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import auditor
from tests.boards import codes, figures, said, write

PAPER = """Method,MMLU,GSM8K (%),HumanEval,WER ↓,Average
small,66.6%,79.6 ± 1.1,62.2,12.4,69.5
part†,62.5%,52.1 ± 1.4,-,14.9,-
prior,68.1%,82.3 ± 1.0,64.0*,9.8,71.5
**Ours**,**69.4%**,**84.5 ± 1.0**,**67.1**,**8.1**,**73.7**
"""
SIZES = ["HumanEval=164", "MMLU=14042", "GSM8K=1319"]


def audit(text, **options):
    return auditor.audit(write("t.csv", text), **options)


def passes(**options):
    return auditor.pair("t.csv", "a", "b", require="better", **options).requirement.passed


@pytest.mark.parametrize(
    ("table", "n"),
    [
        ("model,Error ↓\na,8.1\nb,15.8\n", "error=2000"),
        ("model,misses (lower is better)\na,8.1\nb,15.8\n", 2000),
        ("model,Error $\\downarrow$\na,8.1\nb,15.8\n", 2000),
        ("benchmark,a,b\nasr ↓,8.1,15.8\n", 2000),
        ("benchmark,metric,a,b\nasr,error ↓,8.1,15.8\n", 2000),
    ],
)
def test_a_header_states_its_direction(table, n):
    result = audit(table, n=n)
    assert (result.models[0].model, passes(n=n), "doubtful_direction" in codes(result)) == ("a", True, False)


def test_each_column_has_its_own_direction_and_no_option_overrides_it(cli):
    result = audit("model,acc ↑,error ↓\na,80.0,8.1\nb,70.0,15.8\n", n=["acc=2000", "error=2000"])
    assert [(pair.a, pair.call) for pair in result.pairs] == [("a", "real")] * 2
    assert "states its own direction" in cli.error("audit", "t.csv", "--n", "acc=2000", "--lower-is-better")


@pytest.mark.parametrize("name", ["WER", "val_loss", "error rate", "perplexity", "bits per byte"])
def test_a_name_like_a_loss_is_doubted_before_the_answer(cli, name):
    page = cli.words("audit", write("t.csv", f"model,{name}\na,8.1\nb,15.8\n"), "--n", 2000)
    assert page.index("add ↓ to its header") < page.index("is first")
    assert "doubtful_direction" not in codes(auditor.audit("t.csv", n=2000, lower_is_better=True))


def test_a_header_that_gains_its_arrow_turns_a_stored_board():
    for name, first in (("error", "b"), ("error ↓", "a")):
        auditor.pull(write("t.csv", f"model,{name}\na,8.1\nb,15.8\n"), "b", n=2000)
        assert auditor.audit("b").models[0].model == first


@pytest.mark.parametrize("name", ["macro-F1", "F1", "BLEU", "chrF++", "testBLEU", "ppl ↑", "WER ↑", "AUC", "loss ↑"])
@pytest.mark.parametrize("spread", ["", " ± 0.1"])
def test_no_number_of_items_bounds_what_is_no_mean(name, spread):
    result = audit(f"model,{name}\na,94.4{spread}\nb,48.1{spread}\n", n=600)
    assert (result.pairs[0].call, passes(n=600)) == ("depends", False)
    assert "column se" in said(result, "no_bounds")
    assert result.to_dict()["pairs"][0]["p_high"] == 1


def test_what_is_no_mean_is_judged_by_its_stated_error(cli):
    [pair] = audit("model,F1,F1_se\na,94.4,1.00\nb,48.1,2.00\n", n="F1=600").pairs
    assert (pair.call, pair.se) == ("real", pytest.approx(0.0301))
    write("t.csv", "model,BLEU\na,30.2\nb,27.5\n")
    assert "however the items fell" not in cli.words("audit", "t.csv", "--n", 529)
    gate = cli.run("pair", "t.csv", "a", "b", "--n", 529, "--require", "better", status=3)
    assert "margin" not in gate.stdout


@pytest.mark.parametrize("name", ["MS MARCO", "macroeconomics", "Terminal-Bench", "FLORES", "AIME avg@8", "ROUGE-L"])
def test_a_name_that_only_resembles_those_is_bounded(name):
    result = audit(f"model,{name}\na,80.0\nb,50.0\n", n=1000)
    assert (result.pairs[0].call, codes(result)) == ("real", ["scores_alone"])


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (PAPER, ["--n", "Average=15525"]),
        (PAPER, ["--score-column", "Average", "--n", 15525]),
        (PAPER.replace("Average", "Ours-Bench"), ["--n", "Ours-Bench=15525"]),
        (PAPER.replace("Average", "score"), ["--n", 15525]),
    ],
)
def test_an_average_is_no_plain_mean(cli, table, options):
    assert "--n MMLU=N --n 'GSM8K (%)=N' --n HumanEval=N." in cli.error("audit", write("t.csv", table), *options)


def test_an_average_is_overall_where_its_benchmarks_have_sizes(cli):
    result = audit(PAPER, n=[*SIZES, "Average=15525"])
    assert [b.benchmark for b in result.benchmarks] == ["overall", "MMLU", "GSM8K (%)", "HumanEval"]
    overall, *parts = (pair for pair in result.pairs if (pair.a, pair.b) == ("Ours", "prior"))
    assert (overall.gap, overall.se) == pytest.approx((0.022, np.sqrt(sum(pair.se**2 for pair in parts)) / 3))
    assert overall.call == "depends"
    assert figures(auditor.audit("t.csv", n=SIZES)) == figures(result)
    auditor.pull("t.csv", "b", n=SIZES)
    auditor.export("b", "b.tally")
    assert figures(auditor.audit("b")) == figures(auditor.audit("b.tally")) == figures(result)
    assert "4 models, 3 benchmarks" in cli.words("audit", "b")
    fewer = auditor.audit("t.csv", n=SIZES[:2])
    assert ([b.benchmark for b in fewer.benchmarks], "average_column" in codes(fewer)) == (["MMLU", "HumanEval"], True)


def test_the_items_never_contradict_overall():
    random, sizes = np.random.default_rng(0), {"x": 40, "y": 200, "z": 1000}
    right = {(m, b): random.random(n) < p for m, p in (("a", 0.8), ("b", 0.6), ("c", 0.3)) for b, n in sizes.items()}
    items = "".join(f"{m},{b},{i},{int(own)}\n" for (m, b), row in right.items() for i, own in enumerate(row))
    full = audit(f"model,benchmark,item,score\n{items}", pairs="all")
    rows = [[f"{b},{n}", *(f"{right[m, b].mean():.3f}" for m in "abc")] for b, n in sizes.items()]
    rows.append(["Avg.,", *(f"{np.mean([right[m, b].mean() for b in sizes]):.3f}" for m in "abc")])
    alone = audit("benchmark,n,a,b,c\n" + "\n".join(map(",".join, rows)), pairs="all")
    for wide, true in zip(alone.pairs[:3], full.pairs[:3], strict=True):
        assert (wide.benchmark, wide.a, wide.b) == (true.benchmark, true.a, true.b)
        assert true.se <= wide.se < 2 * true.se
        assert wide.p_high >= true.p_value
        assert wide.call in ("depends", true.call)
    assert (alone.pairs[0].benchmark, "real" in [pair.call for pair in alone.pairs[:3]]) == ("overall", True)


def test_a_spread_counts_only_above_the_error_that_the_size_allows():
    def result(a, b, **options):
        return audit(f"model,score\na,84.5{a}\nb,80.3{b}\n", n=1319, **options)

    assert figures(result("", "")) == figures(result(" ± 1.0", " ± 1.1"))
    for spread, passed in (("1.0", True), ("0.1", True), ("2.0", False)):
        result(f" ± {spread}", f" ± {spread}")
        assert passes(n=1319) == passed
    assert result(" ± 1.2", " ± 1.2", average="macro").pairs[0].p_high == 1


@pytest.mark.parametrize(
    "cell", ["\\underline{84.1}", "\\textbf{84.1}$\\pm$1.0", "84.1$_{\\pm 1.0}$", "<u>84.1</u>", "84.1$^\\dagger$"]
)
def test_type_styles_are_passed_over(cell):
    result = audit(f"model,**gsm8k**\n\\textbf{{a}},85.2\n**b**,{cell}\n", n="gsm8k=1319")
    assert [(m.benchmark, m.model, round(m.score, 3)) for m in result.models] == [
        ("gsm8k", "a", 0.852),
        ("gsm8k", "b", 0.841),
    ]


def test_latex_keeps_the_order_of_the_columns_and_compiles(cli):
    write("t.csv", PAPER.replace("prior", "τ²-Δ ≥ λ"))
    table = cli("audit", "t.csv", "--n", "WER=2620", "--n", "MMLU=14042", "--n", "HumanEval=164", "--format", "latex")
    assert r"Model & MMLU & HumanEval & WER $\downarrow$ \\" in table
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    Path("t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{table}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "-draftmode", "t.tex"], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        (PAPER, "--n MMLU=N --n 'GSM8K (%)=N' --n HumanEval=N."),
        ("model,BLEU\na,30.2\nb,27.5\n", "--n BLEU=N."),
        ("Approach,x,y\na,30.2,1.5\nb,27.5,2.5\n", "--n x=N --n y=N --model-column Approach."),
        ("benchmark,a,b\nx,30.2,31.5\ny,27.5,22.5\n", "--n x=N --n y=N."),
    ],
)
def test_a_table_of_models_by_benchmarks_is_offered_sizes_first(cli, table, advice):
    error = cli.error("audit", write("t.csv", table))
    assert error[error.index("--") :].startswith(advice)


def test_columns_that_are_read_as_items_are_offered_sizes_before_the_answer(cli):
    page = cli.words("audit", write("t.csv", "model,x,y\na,30.2,31.5\nb,27.5,22.5\n"))
    assert page.index("--n BENCHMARK=N") < page.index("is first")


def test_a_gate_says_whether_the_items_could_pass(cli):
    def words(score):
        write("t.csv", f"model,score\na,{score}\nb,64.0\n" + "".join(f"m{k},62.2\n" for k in range(9)))
        return " ".join(cli.run("pair", "t.csv", "a", "b", "--n", 164, "--require", "better", status=3).stdout.split())

    for lead, score, could in ((5, 67.1, False), (6, 67.7, True)):
        # At best, a gets right all that b does.
        best = {"a": np.arange(164) < 105 + lead, "b": np.arange(164) < 105}
        assert auditor.pair(best, "a", "b", require="better").requirement.passed == could
        page = words(score)
        assert ("single test, in the worst case" in page, "would not pass either" in page) == (could, not could)
        assert "allows for luck among all 55 pairs" in page


def test_a_lead_that_needs_no_correlation_says_so(cli):
    page = cli.words("pair", write("t.csv", "model,score\na,84.5\nb,80.3\n"), "a", "b", "--n", 1319)
    assert "real unless their item scores correlate negatively" in page


def test_a_plan_takes_a_percentage_with_its_sign(cli):
    assert cli("plan", "--p-a", "84.5%", "--p-b", "80%") == cli("plan", "--p-a", 0.845, "--p-b", 0.8)
    assert "write 0.845" in cli.error("plan", "--p-a", 84.5, "--p-b", 80, status=2)
