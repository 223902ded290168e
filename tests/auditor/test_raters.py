"""Several people's labels, and what a sheet shows them."""

import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import auditor
from auditor_stats.alignment.raters import rater_agreement
from tests import harnesses
from tests.boards import ROOT, codes, figures, judged_board, said, table, write

CASE = ROOT / "tests" / "cases" / "raters" / "judge_3raters.csv"
PEOPLE = ["ann", "bob", "cy"]
RATED = pd.read_csv(CASE)
BOARD = judged_board(items=60).drop(columns="human").assign(answer=[f"answer {i}" for i in range(180)])


def drawn(target, **options):
    return pd.read_csv(auditor.label(target, **{"n": 2} | options).path, dtype=str).drop(columns=["sheet_id", "label"])


def test_several_columns_are_averaged_and_that_is_said(cli):
    found = cli.json("alignment", CASE, "--range", 1, 5, "--human", "ann", "--human", "bob", "--human", "cy")
    mean = RATED.assign(mean=RATED[PEOPLE].mean(axis=1))
    assert [model["bias"] for model in found["models"]] == pytest.approx(
        (mean.score - mean["mean"]).groupby(mean.model).mean().tolist()
    )
    assert {"code": "raters_averaged", "message": "Each label is the mean of 3 people's."} in found["warnings"]
    rated = RATED.dropna()
    first, second = (pd.concat([rated[name] for name in side]) for side in zip(*permutations(PEOPLE, 2), strict=True))
    between, with_judge = ({m["name"]: m["value"] for m in found["raters"][key]} for key in ("between", "with_judge"))
    assert (found["raters"]["raters"], found["raters"]["n"]) == (3, 80)
    assert between["spearman"] == pytest.approx(stats.spearmanr(first, second).statistic)
    assert with_judge["pearson"] == pytest.approx(stats.pearsonr(first, np.tile(rated.score, 6)).statistic)
    page = cli.words("alignment", CASE, "--range", 1, 5, "--human", "ann", "--human", "bob")
    assert "That is the ceiling" in page
    assert auditor.judge_alignment(RATED, human="ann").raters is None


def test_kappa_between_raters_is_fleisss():
    random = np.random.default_rng(0)
    ratings = (random.normal(size=50) + random.normal([[0.5], [0], [-0.5], [0]], 1, (4, 50)) > 0) * 1.0
    yes = ratings.sum(axis=0)
    observed = np.mean((yes * (yes - 1) + (4 - yes) * (3 - yes)) / 12)
    by_chance = ratings.mean() ** 2 + (1 - ratings.mean()) ** 2
    kappa, share, *_ = rater_agreement(ratings[:1], ratings[:, None]).between
    assert (kappa.value, share.value) == pytest.approx(((observed - by_chance) / (1 - by_chance), observed))


def test_each_persons_label_is_checked_before_the_mean(cli):
    def with_bobs(label):
        return RATED.assign(bob=RATED.bob.mask(RATED.index == 0, label))

    with pytest.raises(auditor.DataError, match=r"label 6 \(the DataFrame, row 1\) is outside the range 1 to 5"):
        auditor.compare(with_bobs(6), human=PEOPLE, range=(1, 5))
    with pytest.raises(auditor.InputError, match="the label 12 "):
        auditor.compare(with_bobs(12), human=PEOPLE)
    coded, blank = auditor.compare(with_bobs(-1), human=PEOPLE, value="-1="), with_bobs(np.nan)
    assert coded.pairs == auditor.compare(blank, human=PEOPLE[::-1]).pairs
    assert "1 of the 80 have fewer" in said(coded, "raters_averaged")
    assert "no column 'bbo' for --human" in cli.error("compare", CASE, "--human", "ann", "--human", "bbo")


def test_a_sheet_of_yes_and_no_is_not_mixed_with_ratings(cli):
    board = write("judged.csv", RATED.drop(columns=PEOPLE))
    sheet = pd.read_csv(auditor.label(board, n=20).path)
    verdicts = write("verdicts.csv", sheet.assign(label=np.resize(["yes", "no"], len(sheet))))
    ratings = write("ratings.csv", sheet.assign(label=np.resize([1, 3, 5], len(sheet))))
    assert "need one scale" in cli.error("audit", board, "--labels", verdicts, "--labels", ratings)
    assert "label 0 (verdicts.csv, row 3)" in cli.error("audit", board, "--labels", verdicts, "--range", 1, 5)
    assert auditor.audit(board, labels=verdicts).models


def test_the_mean_is_stored_and_watched():
    write("w.toml", f'[[board]]\nname = "b"\nsource = "{CASE}"\nhuman = ["bob", "ann"]')
    assert "raters_averaged" in codes(auditor.check("w.toml").boards[0])
    assert figures(auditor.audit("b", human=["ann", "bob"])) == figures(auditor.audit(CASE, human=["ann", "bob"]))
    assert "--human ann+bob" in said(auditor.audit("b"), "labels_unused")


def test_copies_of_a_sheet_are_averaged():
    sheet = pd.read_csv(auditor.label(BOARD, n=20).path)
    ann, bob = np.random.default_rng(0).integers(1, 6, (2, 60))
    sheets = [write("ann.csv", sheet.assign(label=ann)), write("bob.csv", sheet.assign(label=bob)[:4:-1])]
    write("mean.csv", sheet.assign(label=np.where(sheet.index < 5, ann, (ann + bob) / 2)))
    both = auditor.compare(BOARD, labels=sheets)
    assert both.pairs == auditor.compare(BOARD, labels="mean.csv").pairs
    assert "up to 2 people's; 5 of the 60 have fewer" in said(both, "raters_averaged")
    assert auditor.judge_alignment(BOARD, labels=sheets).raters.n == 55
    assert "raters_averaged" not in codes(auditor.compare(BOARD, labels=["ann.csv", "./ann.csv"]))
    write("copy.csv", sheet.assign(label=ann))
    assert "same_labels" in codes(auditor.compare(BOARD, labels=["ann.csv", "copy.csv"]))


def test_a_sheet_takes_yes_and_no():
    board = BOARD.assign(score=(BOARD.score > 3) * 1)
    sheet, right = pd.read_csv(auditor.label(board, n=20).path), np.arange(60) % 3 > 0
    write("words.csv", sheet.assign(label=np.where(right, "Yes", " no")))
    write("numbers.csv", sheet.assign(label=right * 1))
    assert auditor.compare(board, labels="words.csv").pairs == auditor.compare(board, labels="numbers.csv").pairs


def test_a_pair_needs_labels_for_its_two_models_only():
    board = judged_board()
    board["human"] = board.human.where(board.model != "m1")
    found = auditor.pair(board, "m0", "m2", human="human", require="better")
    assert found.pairs == auditor.pair(board, "m0", "m2", human="human", models="m0,m2").pairs
    assert ("m1" in said(found, "unlabelled_models"), found.requirement.status) == (True, "supported")
    assert auditor.report(board, "page.md", pair=("m0", "m2"), human="human").audit.pairs == found.pairs
    with pytest.raises(auditor.DataError, match="m1 has 0"):
        auditor.pair(board, "m0", "m1", human="human")
    with pytest.raises(auditor.InputError, match=r"no model 'm11'\. Did you mean 'm1'"):
        auditor.pair(board, "m0", "m11", human="human")


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        (["Question", "answer", "judge_reason"], {"question": "Question", "answer": "answer"}),
        (["prompt", "answer", "Response"], {"question": "prompt", "answer": "Response", "reference": "answer"}),
        (["completion", "label"], {"answer": "completion"}),
    ],
)
def test_a_tables_question_and_answer_are_shown(columns, shown):
    board = BOARD.drop(columns="answer").assign(**{name: name for name in columns})
    assert drawn(write("s.csv", board)).drop_duplicates().to_dict("records") == [shown]
    assert ("nothing_shown" in codes(auditor.label(board, "again.csv"))) == ("question" not in shown)


def test_boards_with_no_texts_still_give_a_sheet():
    wide = table({"a": [0, 1] * 20, "b": [1, 1] * 20}).pivot(index="item", columns="model", values="score")
    assert "--show" in said(auditor.label(wide.assign(question="Why?"), "wide.csv"), "nothing_shown")
    auditor.pull(BOARD, "b")
    assert "stored board keeps no texts" in said(auditor.label("b"), "nothing_shown")


def test_a_text_fits_a_spreadsheets_cell():
    sheet = auditor.label(BOARD.assign(answer="start" + "x" * 40_000 + "end"), n=1)
    text = pd.read_csv(sheet.path).answer[0]
    assert (text[:5], text[-3:], len(text) < 32_767, "texts_cut" in codes(sheet)) == ("start", "end", True, True)


def test_lm_eval_shows_the_document_and_not_the_models_template():
    for model in ("a", "b"):
        docs = [{"question": f"q{i}", "choices": ["red", "blue"]} for i in range(2)]
        requests = {f"gen_args_{i}": {"arg_0": f"<|{model}|>", "arg_1": x} for i, x in enumerate(docs[0]["choices"])}
        chosen = {"arguments": requests, "resps": [[["-3", "False"]], [["-1", "True"]]], "target": "0"}
        # Workers pad their shares with a document, and may sample another answer to it.
        written = harnesses.samples("open", [{"story": "s", "ending": "e", "label": 1}] * 2, acc=[1.0, 0.0])
        written += [written[0] | {"resps": [["another"]]}]
        rows = [row | chosen for row in harnesses.samples("choice", docs, acc=[1.0, 0.0])]
        harnesses.lm_eval(model, {"choice": rows, "open": written})
    assert set(map(tuple, drawn("results").fillna("").to_numpy())) == {
        ("q0\n\nA. red\nB. blue", "blue", "red"),
        ("q1\n\nA. red\nB. blue", "blue", "red"),
        ("story: s\nending: e", "secret answer", ""),
    }
    assert list(drawn("results", output="named.csv", show="answer")) == ["answer"]


def test_the_other_formats_show_their_texts():
    log = harnesses.inspect_log(["C", "I"])
    for sample in log["samples"]:
        sample |= {"target": "t", "output": {"choices": [{"message": {"content": [{"text": "cut \ud83d"}]}}]}}
    write("log.json", json.dumps(log))
    members = {f"samples/{sample['id']}_epoch_1.json": sample for sample in log["samples"]}
    summaries = [sample | {"output": None} for sample in log["samples"]]
    write("log.eval", harnesses.zipped(members | {"header.json": log | {"samples": None}, "summaries.json": summaries}))
    harnesses.lighteval("m", {"quiz|0": [1, 0]})
    for model, template in (("a", "<|a|>{}"), ("b", "{}")):
        rows = [
            row
            | {"input": {"raw": template.format(f"q{i}")}, "output": {"raw": ["x"]}, "metadata": {"doc_hash": str(i)}}
            for i, row in enumerate(harnesses.eee_rows(model, acc=[1, 0]))
        ]
        write(f"eee/{model}_samples.jsonl", harnesses.lines(rows))
    attempt = {"model_name": "m", "idx_answer": 0, "correct": True, "answer": "x", "gold_answer": "t"}
    write("arena.parquet", harnesses.parquet([attempt | {"problem_idx": i, "problem": f"q{i}"} for i in range(2)]))
    guess = {"options": ["red", "blue"], "answer": "A", "pred": "B", "model_outputs": "x"}
    write("model_outputs_m.json", json.dumps([guess | {"question_id": i, "question": f"q{i}"} for i in range(2)]))
    expected = {
        "log.json": ("q{}", "cut ?", "t"),
        "log.eval": ("q{}", "cut ?", "t"),
        "out": ("quiz|0 {}", "x"),
        "eee": ("q{}", "x"),
        "arena.parquet": ("q{}", "x", "t"),
        "model_outputs_m.json": ("q{}\n\nA. red\nB. blue", "x", "A"),
    }
    for target, (question, *rest) in expected.items():
        found = set(map(tuple, drawn(target, output=f"sheets/{target}.csv").to_numpy()))
        assert found == {(question.format(i), *rest) for i in range(2)}, target
