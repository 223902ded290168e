"""Tables as people really have them, in `tests/cases`: the right ranking, or advice that leads to it."""

import shlex
import shutil

import pytest

import auditor
from tests.boards import ROOT, said

TWO = {"beta": 0.75, "alpha": 0.6}
THREE = {"alpha": 0.65, "beta": 0.4, "gamma": 0.325}
A_AND_B = {"a": 46 / 60, "b": 26 / 60}


def with_second(name):
    return {"alpha": 0.65, name: 0.4, "gamma": 0.325}


@pytest.fixture
def case(monkeypatch):
    def enter(path):
        """Go to the case's folder, and give the rest of the command."""
        folder, _, command = path.partition("/")
        monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "cases" / folder, folder))
        return shlex.split(command)

    return enter


@pytest.mark.parametrize(
    ("command", "scores", "warned"),
    [
        ("zero-means-tie-or-failure/s.jsonl --value 0=", {"beta": 4.0125, "alpha": 4}, "20 scores are blank"),
        ("total-row/clean.csv", {"new": 0.712, "old": 0.614}, None),
        ("total-row/tot.csv", {"new": 0.712, "old": 0.614}, "'Total correct' is the sum"),
        ("total-row/long-avgmodel.csv", THREE, "'Average' is the mean"),
        ("total-row/wide-lastrow-Accuracy.csv", THREE, "'Accuracy' is the mean"),
        ("total-row/wide-total-count.csv", THREE, "'N' and 'Total'"),
        ("total-row/xl-avg-formula.xlsx", THREE, "'Accuracy' is the mean"),
        ("wide-extra-column/tw-col-Rank.csv", THREE, "'Rank'"),
        ("wide-extra-column/wide-col-pass_rate.csv", THREE, "'pass_rate' is the mean"),
        ("wide-extra-column/wide-unnamed01.csv", THREE, None),
        ("wide-dropped-column/wide-blank-header.csv", with_second("column_3"), "'column_3'"),
        ("wide-dropped-column/wide-model-emoji.csv", with_second("🤗"), None),
        ("wide-dropped-column/wide-model-named-Seed.csv", with_second("Seed"), "'Seed'"),
        ("wide-dropped-column/wide-model-named-index.csv", with_second("Index"), "'Index'"),
        ("pandas-pivot/pivot-pandas.csv", THREE, None),
        ("pandas-pivot/pivot-pandas-T.csv", THREE, None),
        ("float-ids/ids-float-files", THREE, "as 0 and others as 0.0"),
        ("float-ids/ids-json-float.jsonl", THREE, "as 0 and others as 0.0"),
        ("float-ids/json-wide-case.jsonl", {"gpt": 0.65, "GPT": 0.4, "x": 0.325}, "'GPT' and 'gpt'"),
        ("float-ids/pq-wide-case.parquet", {"gpt": 0.65, "GPT": 0.4, "x": 0.325}, "'GPT' and 'gpt'"),
        ("float-ids/q2.tsv", A_AND_B, "line 32 has a stray quote"),
        ("folder-with-sidecar-json/runs", TWO, "runs/alpha/config.json, runs/alpha/summary.json"),
        ("json-map-of-scores/by_model.json", TWO, None),
        ("refusals/cell-passfail.csv", THREE, None),
        ("refusals/cell-yes.csv", THREE, None),
        ("refusals/dec-comma-quoted.csv", {"alpha": 0.575, "beta": 0.45, "gamma": 0.4125}, None),
        ("refusals/json-columns.json", THREE, None),
        ("refusals/notes-trailing.csv", THREE, "'Source: internal run'"),
        ("refusals/q.tsv", A_AND_B, "stray quote"),
        ("refusals/semi.csv", {"Llama 3,1": 0.58625, "Qwen 2,5": 0.5415}, None),
        ("refusals/tabs.xlsx", A_AND_B, None),
        ("refusals/title-kv.csv", THREE, None),
        ("refusals/files-noid --match row", THREE, None),
    ],
)
def test_what_is_read_as_it_is(cli, case, command, scores, warned):
    result = cli.json("audit", *case(command))
    assert {model["model"]: model["score"] for model in result["models"]} == pytest.approx(scores)
    warnings = " ".join(warning["message"] for warning in result["warnings"])
    assert warned in warnings if warned else not warnings


@pytest.mark.parametrize(
    ("command", "cause", "first", "scores"),
    [
        ("mixed-scale/mixed-scale.csv", "'gamma' scored 0 or 100", "--value 100=1", THREE),
        ("mixed-scale/mixed-scale-files", "'gamma' scored 0 or 100", "--value 100=1", THREE),
        ("sentinel/sentinel-1.csv", "item 'q0' (sentinel-1.csv, row 2)", "--value=-1=", THREE | {"alpha": 19 / 30}),
        ("wide-extra-column/tw-col-Cost.csv", "the item 'Cost ($)'", "--exclude 'Cost ($)'", THREE),
        ("wide-extra-column/wide-col-cost.csv", "even 'cost'", "--exclude cost", THREE),
        ("wide-extra-column/wide-col-tokens.csv", "even 'tokens'", "--exclude tokens", THREE),
        ("wide-extra-column/files-unknown-score", "no score", "--score-column f1", {"alpha": 0.65, "beta": 0.4}),
        ("pandas-pivot/pivot-corner-model.csv", "look like items", "--item-column model", THREE),
        (
            "ids-restart-per-category/s.csv",
            "'category_id' tells them apart",
            "--item-column category_id,question_id",
            {"beta": 0.65, "alpha": 0.5},
        ),
        ("nested-score-field/res", "no score column", "--score-column grade.correct", TWO),
        ("word-labels/res", "'Incorrect' and 'Refused'", "--score-column label --value Correct=1 --value '*=0'", TWO),
        ("word-labels/res --score-column label", "'Incorrect' and 'Refused'", "--value Correct=1 --value '*=0'", TWO),
        ("repeats-without-run-column/res", "two scores for item 'T/0'", "--repeats runs", TWO),
        ("wide-without-item-column/s.csv", "no model, item or score", "--match row", TWO),
        ("question-text-repeated/res", "'What is 38 doubled?'", "--match row", TWO),
        ("refusals/R-NA.csv", "row 7, column 'score': 'NA'", "--value NA=", THREE | {"alpha": 25 / 39}),
        ("refusals/files-noid", "no item column", "--item-column column_1", THREE),
    ],
)
def test_the_first_advice_gives_the_right_result(cli, case, command, cause, first, scores):
    arguments = case(command)
    message = cli.error("audit", *arguments)
    assert cause in message
    assert cli.advice(message) == shlex.split(first)
    assert cli.scores("audit", *arguments, *shlex.split(first)) == pytest.approx(scores)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("git-lfs-pointer/res", "are Git LFS pointers, and not the data. Run `git lfs pull`"),
        ("predictions-without-scores/letters", "must be graded first"),
        ("predictions-without-scores/numbers", "must be graded first"),
        ("predictions-without-scores/wide.csv", "must be graded first"),
    ],
)
def test_what_no_option_can_mend(cli, case, command, cause):
    assert cause in cli.error("audit", *case(command))


def test_a_label_that_was_mistyped(cli, case):
    case("label-typo")
    message = cli.error("audit", "r.csv", "--labels", "ltypo.csv")
    assert "the label 33 (ltypo.csv, row 5)" in message
    clean = cli.scores("audit", "r.csv", "--labels", "sheet.csv")
    assert list(cli.scores("audit", "r.csv", "--labels", "ltypo.csv", *cli.advice(message))) == list(clean)
    assert cli.scores("audit", "r.csv", "--labels", "ltypo.csv", "--value", "33=3") == clean
    assert "the label 33" in cli.error("compare", "r.csv", "--labels", "ltypo.csv")
    assert "label 33" in said(auditor.audit("r.csv", labels="ltypo.csv", range=(1, 33)), "odd_scores")


@pytest.mark.parametrize("options", [[], ["--score-column", "acc"]])
def test_ids_of_other_questions_are_never_paired(cli, case, options):
    case("score-column-skips-question-check")
    message = cli.error("audit", "out", *options)
    assert cli.advice(message) == ["--match", "question"]
    [pair] = cli.json("audit", "out", *options, "--match", "question")["pairs"]
    assert (pair["a"].endswith("beta"), pair["only_a"], pair["only_b"]) == (True, 8, 0)


def test_an_overall_that_reverses_the_plain_mean_says_so(cli, case):
    arguments = case("dataset-column-becomes-macro/res --item-column instruction --score-column preference")
    cli("pull", *arguments, "--as", "stored")
    for target in (arguments, ["stored"]):
        [warning] = [w["message"] for w in cli.json("audit", *target)["warnings"] if w["code"] == "overall_unlike_mean"]
        assert cli.scores("audit", *target, *cli.advice(warning)) == pytest.approx({"alpha": 1.66, "beta": 1.62})


def test_a_board_keeps_its_direction_and_range_until_an_option_changes_them(case):
    case("repull-direction")
    auditor.pull("loss.csv", "l2", lower_is_better=True, range=(-5, 5))
    [board] = auditor.check("w.toml").boards
    assert (board.snapshot, [change.kind for change in board.changes if change.kind != "claim_changed"]) == (1, [])
    [benchmark] = auditor.audit("l2").benchmarks
    assert (benchmark.lower_is_better, benchmark.range) == (True, (-5, 5))
    turned = auditor.pull("loss.csv", "l2", lower_is_better=False)
    assert "now higher is better, where it was lower is better" in said(turned, "scoring_changed")
    assert "scoring_changed" in [change.kind for change in auditor.check("w.toml").changes]
    assert not auditor.pull("loss.csv", "l2").changed
    assert auditor.audit("l2").benchmarks[0].range == (-5, 5)
