"""Models' names: shortened to fit, typed in short, and kept as text in LaTeX."""

import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from auditor.output.names import shortened
from auditor_adapters.support.names import meant
from tests.boards import said, table, write

LONG = [f"research-lab/Foundation-Chat-{size}-instruct-long-context-preview" for size in ("7B", "13B", "70B")]
KNOWN = ["meta/Llama-3-70B", "meta/Llama-3-70B-Instruct", "x/Command-R", "x/Command-R+", "gpt-4.1-mini", "7"]


def board(names):
    return table({name: [1] * (50 - 9 * i) + [0] * 9 * i for i, name in enumerate(names)})


def test_names_lose_what_they_share():
    short = shortened(LONG, 20)
    assert [size in short[name] for name, size in zip(LONG, ("7B", "13B", "70B"), strict=True)] == [True] * 3
    assert max(map(len, short.values())) <= 20
    dated = shortened(["claude-3-opus-20240229+cot", "claude-3-opus-20240229", "gpt-4-turbo-2024-04-09"], 20)
    assert list(dated.values()) == ["claude-3-opus..cot", "claude-3-opus..", "gpt-4-turbo.."]
    page = str(auditor.audit(board(LONG)))
    assert max(map(len, page.split("\n\n")[2].splitlines())) <= 80


@given(
    st.sets(st.lists(st.sampled_from(["llama", "3.1", "70b", "chat", "v2"]), min_size=1, max_size=6).map("-".join)),
    st.integers(8, 20),
)
def test_short_names_stay_apart_and_can_be_typed_back(names, width):
    short = shortened(names, width)
    assert len(set(short.values())) == len(names)
    for name, text in short.items():
        assert name in meant(text, [name])
        assert text == name or len(name) > width


@pytest.mark.parametrize(
    ("typed", "model"),
    [("llama 3 70b", 0), ("70b-instruct", 1), ("..3..Instruct", 1), ("command_r", 2), ("R+", 3), ("4.1", 4), ("#2", 1)],
)
def test_a_unique_short_name_or_a_rank_selects_a_model(typed, model):
    result = auditor.pair(board(KNOWN), typed, "7")
    assert (result.pairs[0].a, result.pairs[0].b) == (KNOWN[model], "7")


def test_a_part_of_a_name_is_said_and_an_ambiguous_one_is_refused():
    assert said(auditor.pair(board(KNOWN), "mini", "7"), "short_name") == "'mini' is taken as gpt-4.1-mini."
    assert [model.model for model in auditor.audit(board(KNOWN), models="mini,70b").models] == [KNOWN[0], KNOWN[4]]
    with pytest.raises(auditor.InputError, match="fits more than one model"):
        auditor.pair(board(KNOWN), "llama", "7")
    with pytest.raises(auditor.InputError, match="ranks run from 1 to 6"):
        auditor.audit(board(KNOWN), focus="9")


@pytest.mark.parametrize("typed", ["candidate", "1"])
def test_a_gate_takes_no_other_model_for_one_that_is_absent(typed):
    scores = board(["org/candidate-old", "org/baseline"])
    with pytest.raises(auditor.InputError, match="has no model"):
        auditor.pair(scores, typed, "baseline", require="better")
    assert auditor.pair(scores, "candidate-old", "baseline", require="better").requirement.passed


ODD = [r"\input{x}", "[5%] a&b #1", "*$x^2$ ~ <y>|z", "one--two"]


def test_latex_has_the_best_set_in_bold(cli):
    tex = cli("audit", "swe-bench-verified", "--top", "20", "--format", "latex")
    rows = [line for line in tex.splitlines() if " & " in line][1:]
    bold = [row.split(" & ")[1].replace("\\_", "_") for row in rows if r"\textbf" in row]
    assert tuple(bold) == auditor.audit("swe-bench-verified").summary.best_set
    assert "McNemar" in tex


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext")
@pytest.mark.parametrize("benchmarks", [["x_1"], ["x_1", "y%"]])
def test_names_stay_text_once_typeset(benchmarks):
    tex = auditor.audit(pd.concat(board(ODD).assign(benchmark=name) for name in benchmarks)).text("latex")
    write("t.tex", rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tex}\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "-no-shell-escape", "t.tex"], check=True, capture_output=True)
    text = subprocess.run(["pdftotext", "-layout", "t.pdf", "-"], check=True, capture_output=True, text=True).stdout
    assert [name for name in (ODD[0], ODD[1], "*$x", "<y>|z", ODD[3]) if name not in text] == []


def test_latex_escapes_every_special_sign():
    tex = auditor.audit(board(ODD)).text("latex")
    assert r"\textbackslash{}input\{x\}" in tex
    assert r"{[}5\%] a\&b \#1" in tex
    assert "one-{}-two" in tex


def test_a_papers_table_says_what_it_leaves_out(cli):
    result = cli.run("audit", "mmlu-pro", "--format", "latex")
    assert "It shows 10 of the 29 models." in result.stdout
    assert [line.split(" & ")[1] for line in result.stdout.splitlines() if r"\ddag{} &" in line] == [
        r"DeepSeek-Coder-V2 \ddag{}"
    ]
    assert "top 10 of 29" in result.stderr
    assert "--top 0" in " ".join(cli.run("audit", "mmlu-pro", "--rows", "models").stderr.split())
    several = pd.concat(board(list("abcde")).assign(benchmark=name) for name in "xy")
    assert "\n  e & " in auditor.audit(several, focus="e", top=2).text("latex")


def test_a_plot_keeps_what_tells_names_apart():
    names = [f"research-lab/Foundation-Chat-{size}-instruct-long-context-preview-final" for size in ("7B", "70B")]
    labels = [label.get_text() for label in auditor.audit(board(names)).plot().axes[0].get_yticklabels()]
    assert [(label[:3], size in label) for label, size in zip(labels, ("7B", "70B"), strict=True)] == [
        ("1. ", True),
        ("2. ", True),
    ]
    assert max(map(len, labels)) < 50
