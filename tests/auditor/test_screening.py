"""What is not a score is left out, refused or warned of, and honest scores pass."""

import gzip
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from auditor.storage.database import Store, store_path
from auditor_adapters import Item, Provenance, Scores, Scoring
from tests.boards import codes, examples, figures, judged_board, random_board, said, seeds, shared, table, write
from tests.harnesses import lm_eval, right

SCREENED = {"not_scores", "odd_scores"}


def wide(seed=0, kind="binary", models=4, items=40):
    board = random_board(seed, "unbounded" if kind == "ratings" else kind, models, items, clusters=0)
    scores = board.pivot(index="item", columns="model", values="score").loc[board["item"].unique()]
    return ((scores - 20) / 10).round().clip(1, 5) if kind == "ratings" else scores.round(3)


def with_rows(scores, **rows):
    return pd.concat([scores, pd.DataFrame(rows).T]).rename_axis(index="item")


def named(result):
    return " ".join(warning.message for warning in result.warnings if warning.code in SCREENED)


@examples(15)
@given(
    seed=st.integers(0, 10_000),
    kind=st.sampled_from(["binary", "fraction", "ratings", "unbounded"]),
    models=st.integers(2, 6),
    items=st.integers(15, 60),
    extra=st.sampled_from(["sum", "mean", "row numbers"]),
    of=st.sampled_from(["items", "models"]),
    first=st.booleans(),
    decimals=st.integers(3, 8),
    form=st.sampled_from(["wide", "turned", "long"]),
)
def test_a_total_or_row_numbers_never_change_a_result_in_silence(
    seed, kind, models, items, extra, of, first, decimals, form
):
    clean = wide(seed, kind, models, items)
    sides = clean.T if of == "items" and extra != "row numbers" else clean
    line = np.arange(seed % 2, len(sides) + seed % 2) if extra == "row numbers" else sides.agg(extra, axis=1)
    line = pd.Series(line, sides.index).round(decimals)
    # No rule on numbers can tell these from scores.
    if line.nunique() == 1 or line.isin([0, 1]).all() or sides.eq(line, axis=0).all().any():
        return
    spoilt = sides.copy()
    spoilt.insert(0 if first else sides.shape[1], "extra", line)
    spoilt = (spoilt if sides is clean else spoilt.T).rename_axis(index="item", columns="model")
    forms = {"wide": spoilt, "turned": spoilt.T, "long": spoilt.stack().rename("score").to_frame()}
    try:
        result = auditor.audit(write("s.csv", forms[form].to_csv()))
    except auditor.InputError as error:
        assert "'extra'" in str(error)
    else:
        assert "'extra'" in named(result)
        assert "odd_scores" in codes(result) or figures(result) == figures(auditor.audit(clean))


@pytest.mark.parametrize("kind", ["binary", "fraction", "ratings", "unbounded"])
def test_a_block_of_statistics_goes_with_its_total(kind):
    clean = wide(1, kind)
    rows = {
        "avg.": clean.mean().round(3),
        "std": clean.std(),
        "min": clean.min(),
        "max": clean.max(),
        "N": clean.count(),
    }
    spoilt = with_rows(clean, **rows)
    result = auditor.audit(spoilt.assign(**{"all four": spoilt.sum(axis=1)}))
    assert figures(result) == figures(auditor.audit(clean))
    assert [name for name in (*rows, "all four") if repr(name) not in named(result)] == []


def test_subtotals_percentages_and_blanks():
    clean = wide(2).mask(np.eye(40, 4, dtype=bool))
    parts = [
        with_rows(part, **{f"part {i}": (100 * part.mean()).round(1)})
        for i, part in enumerate((clean[:25], clean[25:]))
    ]
    result = auditor.audit(pd.concat(parts))
    assert figures(result) == figures(auditor.audit(clean))
    assert "'part 0' and 'part 1'" in named(result)


def test_a_mean_row_under_a_0_or_1_model_and_a_fractional_one():
    clean = wide(7, models=2).assign(m1=[0.25, 0.5, 0.9, 1, 0, 1, 1, 0] * 5)
    assert "'last'" in named(auditor.audit(with_rows(clean, last=clean.mean().round(3))))


def test_a_total_needs_no_cluster_and_is_not_stored(cli):
    clean = wide(3).assign(subject=list("ab") * 20)
    write("s.csv", with_rows(clean, sum=clean.sum(numeric_only=True)).to_csv())
    assert auditor.pull("s.csv", "b").board.items == 40
    assert figures(auditor.audit("b")) == figures(auditor.audit(clean))
    assert "'sum'" in named(auditor.audit("b"))
    assert not auditor.pull("s.csv", "b").changed
    assert cli.json("compare", "s.csv")["pairs"] == auditor.compare(clean).to_dict()["pairs"]


def test_a_mean_of_few_values_is_only_warned_of_unless_its_name_agrees():
    clean = wide(4, "fraction", models=2)
    doubtful = auditor.audit(with_rows(clean, last=clean.mean()))
    assert (doubtful.pairs[0].n, "--exclude last" in said(doubtful, "odd_scores")) == (41, True)
    assert auditor.audit(with_rows(clean, Mean=clean.mean())).pairs[0].n == 40


def test_a_mean_in_the_middle_of_fractions_is_a_model():
    scores = wide(5, "fraction")
    scores.insert(2, "ensemble", scores.mean(axis=1))
    assert len(auditor.audit(scores).models) == 5


def test_a_code_in_one_run_of_many_is_found(cli):
    board = pd.concat([random_board(run, clusters=0, run=run) for run in range(5)], ignore_index=True)
    board.loc[7, "score"] = -1
    message = cli.error("audit", write("s.csv", board))
    assert "the model 'm0' has -1 on item 'q7' (s.csv, row 9)" in message
    assert cli.scores("audit", "s.csv", *cli.advice(message)) == cli.scores("audit", write("t.csv", board.drop(7)))


def test_a_declared_range_makes_a_refusal_a_warning(cli):
    write("s.csv", wide().assign(steps=range(100, 500, 10)).to_csv())
    for command in ("audit", "compare", "label"):
        assert "--exclude steps" in cli.error(command, "s.csv")
    assert "'steps' scored 100 to 490" in named(auditor.audit("s.csv", range=(0, 500)))


def test_a_harness_is_screened_too(cli):
    for model, unit in (("a", 1), ("b", 1), ("c", 100)):
        lm_eval(model, {"quiz": [unit * score for score in right(10, 20)]})
    assert "'c' scored 0 or 100" in cli.error("audit", "results")


def test_what_was_stored_before_still_opens(cli):
    with Scores() as scores:
        for model, top in (("a", 1), ("b", 1), ("c", 100)):
            scores.add_items("file", "", model, [Item(str(i), top * (i % 2)) for i in range(20)])
        Store.open(scores, store_path(None), write=True).write(
            "old", "file", Provenance("table", scoring={"": Scoring()})
        )
    result = auditor.audit("old")
    assert len(result.models) == 3
    assert set(cli.scores("audit", "old", *cli.advice(named(result))).values()) == {0.5}


def test_a_fractional_line_is_warned_of_only_when_it_is_alone():
    scores = wide().astype(float)
    scores.loc["q3"] = [0.51, 0.2, 1, 0.9]
    assert "Only the item 'q3' has fractions" in named(auditor.audit(scores))
    scores.loc["q9"] = [0.1, 0.3, 0.8, 0]
    assert not named(auditor.audit(scores))
    several_runs = wide().assign(m3=[0.25, 0.5, 0.9, 1, 0, 1, 1, 0] * 5)
    assert not named(auditor.audit(several_runs))


def test_other_scales_among_fractions_and_ratings_are_warned_of():
    shares, ratings = wide(6, "fraction"), wide(6, "ratings")
    assert "'m3' scored on a far larger scale" in named(auditor.audit(shares.assign(m3=100 * shares.m3)))
    assert "--value=-1=" in named(auditor.audit(ratings.mask(np.eye(40, 4, dtype=bool), -1)))
    assert "--value 99=" in named(auditor.audit(ratings.mask(np.eye(40, 4, dtype=bool), 99)))
    assert "percentages" in named(auditor.audit(pd.concat([shares[:30], 100 * shares[30:]])))
    with pytest.raises(auditor.InputError, match=r'row 1\).*outside the range 1 to 5.*value="99="'):
        auditor.audit(ratings.mask(np.eye(40, 4, dtype=bool), 99), range=(1, 5))


@pytest.mark.parametrize("seed", seeds(3))
def test_honest_scales_pass(seed):
    random = np.random.default_rng(seed)
    honest = {
        "latencies": random.lognormal(0, 2.5, (4, 60)),
        "losses": random.pareto(0.8, (4, 60)),
        "wins, ties and losses": random.integers(-1, 2, (4, 60)),
        "counts of errors": random.geometric(0.55, (4, 60)) - 1,
        "counts, with one bad model": random.poisson([[0.2], [0.5], [3]], (3, 60)),
        "ranks": np.array([random.permutation(12) + 1 for _ in range(60)]).T,
    }
    for name, scores in honest.items():
        assert not named(auditor.audit(table({f"m{i}": row for i, row in enumerate(scores)}))), name


def test_a_label_in_a_column_is_placed_by_its_row(cli):
    board = judged_board()
    board.loc[board.human.first_valid_index(), "human"] = 44
    message = cli.error("audit", write("s.csv", board), "--human", "human")
    assert f"the label 44 (s.csv, row {board.human.first_valid_index() + 2})" in message


@pytest.mark.parametrize(
    "name",
    [
        *("cruxeval-runs", "livecodebench", "alpacaeval", "terminal-bench-2"),
        *("judge-nq301", "judge-wmt23-zhen", "judge-summeval-coherence", "judge-hanna-coherence"),
    ],
)
def test_real_boards_pass(name):
    human = "human" if name.startswith("judge") else None
    assert not named(auditor.pull(shared(f"data/{name}.parquet"), "b", human=human))


def test_a_damaged_or_locked_store_does_not_block_a_shipped_board(cli):
    path = store_path(None)
    write(path, gzip.compress(b"no database"))
    assert "could not be looked for" in said(auditor.audit("mmlu-pro"), "store_unread")
    assert "cannot be used" in cli.error("audit", "nightly")
    Path(path).unlink()
    with duckdb.connect(path):
        assert "store_unread" in codes(auditor.audit("mmlu-pro"))


@pytest.mark.parametrize("kind", ["binary", "ratings"])
@pytest.mark.parametrize("name", ["has_image", "Is Hard", "verified", "prompt_tokens", "Cost (USD)"])
def test_a_flag_or_a_size_is_never_ranked_as_a_model(kind, name):
    scores = wide(kind=kind)
    path = write("s.csv", scores.assign(**{name: scores.iloc[::-1, 0].to_numpy()}).reset_index())
    with pytest.raises(auditor.InputError, match="Leave that out with exclude="):
        auditor.audit(path)
    for options in ({"exclude": name}, {"models": list(scores)}):
        assert {model.model for model in auditor.audit(path, **options).models} == set(scores)
    assert len(auditor.audit(path, rename={name: "a model"}).models) == 5


def test_columns_of_correctness_and_of_ticks_are_models():
    scores = wide(models=2).set_axis(["is_correct_a", "is_correct_b"], axis=1)
    ticked = scores.assign(is_correct_b=scores["is_correct_b"].map({1: "✓", 0: "✗"}))
    found = auditor.audit(write("s.csv", ticked.reset_index())).models
    assert {model.model: model.score for model in found} == pytest.approx(scores.mean().to_dict())
