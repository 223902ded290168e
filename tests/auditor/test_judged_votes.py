"""A judge's votes, corrected by people's: the estimate, and the sheets on which people vote."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import auditor
from tests.arenas import POINTS, arena, design, direct_fit, direct_gap, points


def judged_arena(seed=0, votes=3000, labels=600):
    """The judge follows people on most votes, and on the rest prefers model-d, which is the worst."""
    table, random = arena(seed, votes=votes), np.random.default_rng(seed + 100)
    pet = np.where(table.model_a == "model-d", "model_a", np.where(table.model_b == "model-d", "model_b", "tie"))
    table["truth"], table["winner"] = table.winner, np.where(random.random(votes) < 0.7, table.winner, pet)
    return table.assign(person=table.truth.where(random.permutation(votes) < labels))


def test_the_estimate_solves_the_stacked_equation_with_its_best_weight():
    votes = judged_arena()
    known, (models, x) = votes.person.notna().to_numpy(), design(votes)
    y, f, n, others = points(votes.truth)[known], points(votes.winner), known.sum(), (~known).sum()
    _, alone, _ = direct_fit(votes[known].assign(winner=votes.person))

    def bread(t, weights):
        p = special.expit(x @ t)
        return np.linalg.inv(x.T @ (x * (weights * p * (1 - p))[:, None]))

    # To strengths that sum to zero.
    centred = (np.eye(4) - 1 / 4)[:, :3] @ bread(alone, known / n)
    a, b = (x[known] * (own - special.expit(x[known] @ alone))[:, None] @ centred.T for own in (y, f[known]))
    weight = np.sum((a - a.mean(0)) * (b - b.mean(0))) / ((1 + n / others) * np.sum((b - b.mean(0)) ** 2))

    def terms(t):
        p = special.expit(x @ t)
        judge = weight * x * (f - p)[:, None]
        return x[known] * (y - p[known])[:, None] - judge[known], judge[~known]

    found = optimize.root(lambda t: sum(own.mean(0) for own in terms(t)), alone, tol=1e-12).x
    inverse = bread(found, np.where(known, (1 - weight) / n, weight / others))
    covariance = inverse @ sum(np.cov(own.T, bias=True) / len(own) for own in terms(found)) @ inverse
    assert 0.2 < weight < 1
    for pair in auditor.audit(votes, human="person", guard=False, pairs="all").pairs:
        assert (pair.gap, pair.se) == pytest.approx(direct_gap(models, found, covariance, pair.a, pair.b))
        assert pair.n_labels == 600


def test_labels_put_the_judges_bias_right():
    votes = judged_arena()
    corrected = auditor.pair(votes, "model-a", "model-d", human="person")
    assert corrected.interval[0] < 1.5 * POINTS < corrected.interval[1]
    assert auditor.pair(votes, "model-a", "model-d").interval[1] < 1.2 * POINTS
    assert "item" not in corrected.text() + auditor.audit(votes, human="person").text(details=True)


def test_with_every_vote_labelled_the_judge_plays_no_part():
    votes = judged_arena()
    by_people = auditor.audit(votes, score_column="truth").pairs
    for pair, expected in zip(auditor.audit(votes, human="truth").pairs, by_people, strict=True):
        assert (pair.gap, pair.se) == pytest.approx((expected.gap, expected.se))


def test_labels_that_were_picked_or_lack_a_model_are_named():
    votes = judged_arena()
    picked = votes.assign(person=votes.truth.where(votes.winner == "tie"))
    assert "labels_not_random" in {own.code for own in auditor.audit(picked, human="person").warnings}
    assert not auditor.audit(votes, human="person").warnings
    lacking = votes.assign(person=votes.person.where((votes.model_a != "model-c") & (votes.model_b != "model-c")))
    audit = auditor.audit(lacking, human="person")
    assert "model-c" not in {model.model for model in audit.models}
    assert "model-c" in next(own.message for own in audit.warnings if own.code == "unlabelled_models")


def with_texts():
    votes = judged_arena(votes=600).drop(columns="person")
    texts = {f"response_{side}": [f"{side}{i}" for i in votes.index] for side in "ab"}
    votes.assign(question=[f"q{i}" for i in votes.index], **texts).to_csv("votes.csv", index=False)
    return votes


def fill_in(name, votes):
    """As a person would, who sees only the two answers. Gives the rows of the table that were drawn."""
    sheet = pd.read_csv(name, keep_default_na=False)
    rows = sheet.question.str[1:].astype(int)
    preferred = votes.truth[rows].str[-1].to_numpy() + rows.astype(str)
    sheet["label"] = np.where(sheet.response_a == preferred, "A", np.where(sheet.response_b == preferred, "b", "Tie"))
    sheet.to_csv(name, index=False)
    return rows


def test_a_sheet_hides_the_models_shuffles_the_sides_and_reads_back(cli):
    votes = with_texts()
    assert "with A, B or tie" in cli.words("label", "votes.csv", "--n", 200)
    sheet = pd.read_csv("labels.csv")
    assert list(sheet.columns) == ["sheet_id", "question", "response_a", "response_b", "label"]
    assert "model" not in sheet.to_csv()
    assert 70 < sheet.response_a.str.startswith("b").sum() < 130
    drawn = fill_in("labels.csv", votes)
    in_column = auditor.audit(votes.assign(person=votes.truth.where(votes.index.isin(drawn))), human="person")
    from_sheet = auditor.audit("votes.csv", labels="labels.csv")
    assert [pair.gap for pair in from_sheet.pairs] == pytest.approx([pair.gap for pair in in_column.pairs])
    assert not from_sheet.warnings
    auditor.pull("votes.csv", "kept", labels="labels.csv")
    assert auditor.audit("kept", human="human").pairs == from_sheet.pairs


def test_a_sheet_refuses_numbers_and_what_would_give_the_models_away(cli):
    with_texts()
    for column in ("model", "model_a", "winner"):
        assert "would tell the labeller" in cli.error("label", "votes.csv", "--show", column)
    cli("label", "votes.csv")
    pd.read_csv("labels.csv").assign(label=1).to_csv("labels.csv", index=False)
    assert "Write A, B or tie" in cli.error("audit", "votes.csv", "--labels", "labels.csv")


def test_rounds_of_votes_spend_alpha_and_draw_new_votes(cli):
    votes = with_texts()
    cli("label", "votes.csv", "--rounds", "100,200", "-o", "round-1.csv")
    first, audit = fill_in("round-1.csv", votes), auditor.audit("votes.csv", labels="round-1.csv")
    assert audit.settings.round_level == pytest.approx(0.025)
    assert "label 100 more random votes" in audit.labelling.next_step
    cli(*audit.labelling.command.split()[1:])
    assert not set(fill_in("round-2.csv", votes)) & set(first)
    both = auditor.audit("votes.csv", labels=["round-1.csv", "round-2.csv"])
    assert (both.labelling.round, both.labelling.error_rate_held, both.pairs[0].n_labels) == (2, True, 200)
