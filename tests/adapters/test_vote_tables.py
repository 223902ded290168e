"""Reading votes: the public layouts, what is refused, and what is counted and left out."""

import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from tests.arenas import arena, counted
from tests.boards import shared, wins

LAYOUTS = ("arena-140k.parquet", "arena-2024-dump.json", "arena-55k.csv", "comparia.parquet", "evalica.csv")


def record(target, **options):
    """Each model's votes and points."""
    table = auditor.read(target, **options)
    won = table.winner.map({"model_a": 1, "model_b": 0, "tie": 0.5}) * table["count"]
    sides = (table.model_a, won), (table.model_b, table["count"] - won)
    both = pd.concat(pd.DataFrame({"model": m, "votes": table["count"], "points": own}) for m, own in sides)
    return {model: tuple(row) for model, row in both.groupby("model").sum().iterrows()}


def said(target, **options):
    return {notice.code: notice.message for notice in auditor.audit(target, **options).warnings}


@pytest.mark.parametrize("name", [*LAYOUTS, "leaderbot.json"])
def test_the_public_layouts_are_read_with_no_options(name):
    found = record(shared(f"samples/vote-layouts/{name}"))
    assert (len(found), found["vicuna-13b"], found["chatglm-6b"], found["llama-13b"]) == (
        8,
        (429, 283.5),
        (52, 10),
        (71, 12.5),
    )


def test_arenas_own_style_counts_are_added_up():
    path = shared("samples/vote-layouts/arena-140k.parquet")
    table = pd.read_parquet(path)
    table.to_json("votes.jsonl", orient="records", lines=True)
    fields = {
        "tokens": "sum_assistant_{}_tokens",
        "headers": "header_count_{}",
        "lists": "list_count_{}",
        "bold": "bold_count_{}",
    }
    flat = table[["model_a", "model_b", "winner"]].copy()
    for name, field in fields.items():
        for side in "ab":
            cells = [own[field.format(side)] for own in table.conv_metadata]
            flat[f"{name}_{side}"] = [sum(cell.values()) if isinstance(cell, dict) else cell for cell in cells]
    expected = [model.score for model in auditor.audit(flat, control=list(fields)).models]
    for target in (path, "votes.jsonl", table):
        assert [model.score for model in auditor.audit(target, control="style").models] == pytest.approx(expected)


def test_each_way_to_name_a_winner():
    sides = {"model_a": ["x", "x", "y", "x"], "model_b": ["y", "y", "x", "y"]}
    ways = [
        {"winner": ["model_a", "tie (bothbad)", "model_b", "model_b"]},
        {"verdict": ["[[A>>B]]", " Tie", "B", "right"]},
        {"winner": ["x", "both_bad", "x", "y"]},
        {"winner_model_a": [1, 0, 0, 0], "winner_model_b": [0, 0, 1, 1], "winner_tie": [0, 1, 0, 0]},
        {"chosen_model_name": ["x", None, "x", "y"], "both_equal": [None, True, False, None]},
    ]
    expected = {"x": (4, 2.5), "y": (4, 1.5)}
    assert [record(pd.DataFrame(sides | way)) for way in ways] == [expected] * len(ways)
    coded = pd.DataFrame(sides | {"acceptedIndex": [0, 2, 1, 1]})
    assert record(coded, score_column="acceptedIndex", value=["0=1", "1=0", "2=0.5"]) == expected
    with pytest.raises(auditor.AuditorError, match="row 1: the outcome '0'"):
        record(coded, score_column="acceptedIndex", value=["1=0", "2=0.5"])
    Path("bot.json").write_text(json.dumps({"models": ["x", "y"], "X": [[0, 1]], "Y": [[2, 1, 1]]}))
    assert record("bot.json") == expected


def test_one_column_of_wins_ties_and_losses():
    Path("one.csv").write_text("item,result\n1,win\n2,Tie\n3,win\n4,loss\n")
    assert record("one.csv") == {"baseline": (4, 1.5), "candidate": (4, 2.5)}
    Path("two.csv").write_text("model,item,outcome,baseline\nx,1,win,z\nx,2,tie,z\ny,1,loss,z\ny,2,win,z\n")
    assert record("two.csv") == {"x": (2, 1.5), "y": (2, 1), "z": (4, 1.5)}
    Path("ab.csv").write_text("question,winner\n1,A\n2,B\n3,A\n")
    assert record("ab.csv") == {"A": (3, 2), "B": (3, 1)}
    assert "between the same two, 'A' and 'B'" in said("ab.csv")["unnamed_sides"]
    Path("numbered.csv").write_text("model_a,model_b,winner\n1,2,A\n2,3,B\n")
    Path("key.csv").write_text("item,label\n1,A\n2,B\n")
    for name, error in (("numbered.csv", "hold numbers"), ("key.csv", "column")):
        with pytest.raises(auditor.AuditorError, match=error):
            record(name)
    # Whoever gives the words scores has item scores, as before.
    assert "score" in auditor.read("two.csv", score_column="outcome", value=["win=1", "tie=0.5", "loss=0"])


def test_two_models_scores_are_no_votes():
    wide = pd.DataFrame({"item": range(20), "model_a": [1, 0] * 10, "model_b": [1, 1, 0, 1] * 5})
    assert auditor.audit(wide).benchmarks[0].kind == "items"


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (("x", "y", "modle_a", 1), "row 3: the outcome 'modle_a' is neither"),
        (("x", "y", "z", 1), "the outcome 'z'"),
        (("x", None, "tie", 1), "row 3 lacks a model"),
        (("x", "y", "tie", -1), "not a whole number of votes"),
        (("x", "y", "tie", 1.5), "not a whole number of votes"),
        (("x", "y", "tie", None), "not a whole number of votes"),
        (("B", "A", "A", 1), "could be the model of that name or the other side"),
    ],
)
def test_a_faulty_row_is_refused(cli, row, error):
    counted(("x", "y", "tie", 1), row).to_csv("votes.csv", index=False)
    assert error in " ".join(cli.error("audit", "votes.csv").split())


def test_what_is_left_out_is_counted():
    votes = counted(
        ("x", "y", "model_a", 20),
        ("x", "y", "model_b", 9),
        ("x", "y", None, 7),
        ("x", "x", "tie", 3),
        ("y", "x", "tie", 5),
    )
    votes["anony"] = [True] * 4 + [False]
    found = said(votes)
    assert [found[code][:7] for code in ("blank_votes", "self_votes", "uncounted_votes")] == [
        "7 votes",
        "3 votes",
        "5 votes",
    ]
    assert auditor.audit(votes).benchmarks[0].items == 29
    votes["dedup_tag"] = [{"sampled": count != 9} for count in votes["count"]]
    assert auditor.audit(votes).benchmarks[0].items == 20


def test_the_coarser_of_voters_and_questions_are_the_clusters():
    votes = arena().assign(voter=np.arange(2000) % 50, question_id=np.arange(2000) % 13)
    assert "--cluster-column" in auditor.audit(votes).text()
    for table, options, expected in (
        (votes, {}, (13, "questions")),
        (votes, {"cluster_column": "voter"}, (50, "voters")),
        (votes.assign(question_id=range(2000)), {}, (50, "voters")),
        (auditor.read(votes), {}, (13, "clusters")),
        (votes, {"cluster_column": "none"}, (0, "clusters")),
    ):
        [ranking] = auditor.audit(table, **options).benchmarks
        assert (ranking.clusters, ranking.cluster_noun) == expected


def test_several_files_are_one_arena_and_scores_do_not_join_it():
    votes = arena().assign(voter=np.arange(2000) % 50, topic=["code", "maths"] * 1000)
    Path("all").mkdir()
    votes[:900].to_csv("all/may.csv", index=False)
    votes[900:].to_parquet("all/june.parquet")
    pd.testing.assert_frame_equal(auditor.audit("all").to_frame(), auditor.audit(votes).to_frame())
    assert [own.items for own in auditor.audit("all", benchmark_column="topic").benchmarks] == [1000, 1000]
    wins(9, 3, 40).to_csv("all/scores.csv", index=False)
    assert "votes cannot join item scores" in said("all")["unknown_files"]


@pytest.mark.parametrize("ranges", [True, False])
def test_the_hub_sends_only_the_columns_that_are_needed(servers, monkeypatch, ranges):
    monkeypatch.setattr("auditor_adapters.net.hub_columns.LEAST_BYTES", 100_000)
    votes, content = arena().assign(judge=np.arange(2000) % 40), io.BytesIO()
    talk = [np.random.default_rng(i).bytes(500).hex() for i in votes.index]
    votes.assign(conversation_a=talk).to_parquet(content, row_group_size=500)
    servers.hub["some/arena"], servers.ranges = {"data/train-00000-of-00001.parquet": content.getvalue()}, ranges
    auditor.pull("hf:some/arena", "arena")
    assert auditor.audit("arena").pairs == auditor.audit(votes).pairs
    assert (servers.bytes_sent < len(content.getvalue()) / 5) == ranges
    servers.mend()
    assert not auditor.pull("hf:some/arena", "arena").changed
    assert not servers.downloads()


def test_a_vote_that_is_given_twice_is_refused_by_its_id():
    votes = arena().assign(vote_id=range(2000))
    votes.to_csv("all.csv", index=False)
    votes[500:800].to_csv("monday.csv", index=False)
    votes[:500].to_csv("sunday.csv", index=False)
    with pytest.raises(auditor.AuditorError, match=r"300 rows repeat an earlier vote.*monday.csv, row 2\b"):
        auditor.audit(["monday.csv", "all.csv"])
    with pytest.raises(auditor.AuditorError, match="2,000 rows repeat"):
        auditor.audit(pd.concat([votes, votes]))
    assert "repeated_votes" not in said(["sunday.csv", "monday.csv"])
    assert "repeated_votes" not in said(votes.assign(vote_id=""))
    assert "repeated_votes" in said(pd.concat([votes, votes]).rename(columns={"vote_id": "battle_id"}))
    assert "repeated_votes" not in said(pd.concat([votes, votes]).rename(columns={"vote_id": "question_id"}))


def test_files_that_overlap_are_warned_of():
    for name, rows in {"early": slice(1200), "late": slice(1000, None), "rest": slice(1200, None)}.items():
        arena()[rows].to_csv(f"{name}.csv", index=False)
    assert "early.csv with late.csv" in said(["early.csv", "late.csv"])["repeated_votes"]
    assert "repeated_votes" not in said(["early.csv", "rest.csv"])


def test_voters_are_found_pointed_out_or_called_by_their_column():
    def with_column(name):
        return arena().assign(**{name: [f"u{i % 30}" for i in range(2000)]})

    assert auditor.audit(with_column("visitor")).benchmarks[0].cluster_noun == "voters"
    assert "'hashed_ip' is not used" in said(with_column("hashed_ip"))["possible_clusters"]
    assert "possible_clusters" not in said(with_column("user_prompt"))
    assert "30 values of team" in auditor.audit(with_column("team"), cluster_column="team").text()


@pytest.mark.parametrize("sides", [("left_bot", "right_bot"), ("champion", "challenger"), ("model_a", "model_b")])
def test_the_advice_for_a_log_with_its_own_names_reads_it(cli, sides):
    choice = arena().winner.map({"model_a": "left better", "model_b": "right better", "tie": "same"})
    log = arena().set_axis([*sides, "choice"], axis=1).assign(choice=choice, ts=range(2000))
    log.to_csv("log.csv", index=False)
    advice = " ".join(cli.error("audit", "log.csv").split()).partition("If so, add ")[2].partition(". A value")[0]
    found = json.loads(cli("audit", "log.csv", *shlex.split(advice), "--format", "json"))
    assert [own["score"] for own in found["models"]] == pytest.approx([m.score for m in auditor.audit(arena()).models])


def from_the_other_side(votes):
    winner = votes.winner.replace({"model_a": "model_b", "model_b": "model_a"})
    return votes.assign(model_a=votes.model_b, model_b=votes.model_a, winner=winner)


@pytest.mark.parametrize("column", ["ts", "created_at", "battle"])
def test_copies_in_one_table_are_found_by_their_time_or_battle(column):
    votes = arena().assign(**{column: range(2000)}, user=np.arange(2000) % 50)
    assert "repeated_votes" not in said(votes)
    pd.concat([votes] * 3).to_csv("thrice.csv", index=False)
    expected = (
        f"4,000 rows repeat an earlier vote and its {column!r}, as in thrice.csv, row 2 and thrice.csv, row 2002."
    )
    assert said("thrice.csv")["repeated_votes"].startswith(expected)
    assert said(pd.concat([votes, votes[:100]]))["repeated_votes"].startswith("100 rows repeat")


@pytest.mark.parametrize("models", [2, 4, 10])
@pytest.mark.parametrize("at_once", [2, 5, 100, 2000])
def test_votes_that_only_share_a_time_are_no_copies(models, at_once):
    votes = arena(strengths=np.linspace(2, 0, models)).assign(ts=np.arange(2000) // at_once)
    assert "repeated_votes" not in said(votes)
    assert "repeated_votes" not in said(votes.assign(ts=None))
    assert "repeated_votes" not in said(winners_and_losers(votes))


@pytest.mark.parametrize("column", ["battle", "battle_id", "ts"])
def test_a_battle_from_both_sides_is_warned_of_unless_it_is_a_cluster(column):
    votes = arena().assign(**{column: range(2000)}, user=np.arange(2000) % 50)
    both = pd.concat([votes, from_the_other_side(votes)], ignore_index=True)
    assert "2,000 rows repeat an earlier battle" in said(both)["repeated_votes"]
    assert "repeated_votes" not in said(both, cluster_column=column)
    assert "repeated_votes" not in said(both.assign(question_id=both[column]))


@pytest.mark.parametrize("name", ["arena-2023", "arena-2024-08-counts", "arena-hard-star", "llmfao"])
def test_real_votes_are_not_taken_for_copies(name):
    assert "repeated_votes" not in said(shared(f"data/votes/votes-{name}.parquet"))


def winners_and_losers(votes):
    votes = votes[votes.winner != "tie"]
    won = votes.winner == "model_a"
    sides = {"winner": votes.model_a.where(won, votes.model_b), "loser": votes.model_b.where(won, votes.model_a)}
    return votes.assign(**sides).drop(columns=["model_a", "model_b"])


@pytest.mark.parametrize("strengths", [(1.0, 0.5), (1.0, 0.5, 0.45, -0.5)])
def test_winners_and_losers_are_votes_with_no_sides(cli, strengths):
    votes = arena(strengths=strengths).query("winner != 'tie'")
    winners_and_losers(votes).to_csv("votes.csv", index=False)
    assert record("votes.csv") == record("votes.csv", model_column="winner,loser") == record(votes)
    auditor.pull("votes.csv", "b")
    auditor.export("b", "b.tally")
    for target in ("votes.csv", "b", "b.tally"):
        result = auditor.audit(target)
        assert [pair.se for pair in result.pairs] == pytest.approx([pair.se for pair in auditor.audit(votes).pairs])
        assert (list(result.warnings), "side" in result.text()) == ([], False)
    assert "has no sides" in cli.error("audit", "votes.csv", "--control", "position")
    assert "has no sides" in cli.error("audit", "votes.csv", "--control", "words")


def test_ties_among_winners_and_losers_are_not_taken_for_wins():
    votes = pd.DataFrame({"winner": ["B", "C", "B"], "loser": ["C", "B", "C"]})
    for tie in ({"draw": [False, False, True]}, {"result": ["win", "win", "Tie"]}):
        assert record(votes.assign(**tie)) == {"B": (3, 1.5), "C": (3, 1.5)}
    with pytest.raises(auditor.AuditorError, match="does not say which two models tied"):
        record(votes.assign(winner=["B", "C", "tie"]))
    with pytest.raises(auditor.AuditorError, match="row 3 lacks a model"):
        record(votes.assign(loser=["C", "B", None]))
