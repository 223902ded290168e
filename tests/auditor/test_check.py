"""Watchlists: what a check reports, and how it decides claims."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.storage import changes
from auditor.storage.database import opened
from tests import direct
from tests.boards import ROOT, codes, judged_board, shared, table, wins, write
from tests.harnesses import LATER, TIME, lm_eval, parquet, right, samples
from tests.leaderboards import ARC, details, serve_arc, v1_file, v1_repo

BOARD = '[[board]]\nname = "b"\nsource = "s.csv"\n'
BEATS = 'model = "A"\nbeats = "B"'


def watch(*claims, options="", board=BOARD):
    return write("w.toml", board + options + "".join(f"\n[[board.claim]]\n{claim}\n" for claim in claims))


def check(scores=None):
    if scores is not None:
        write("s.csv", table(scores) if isinstance(scores, dict) else scores)
    return auditor.check("w.toml").boards[0]


def kinds(board):
    return [change.kind for change in board.changes]


def test_nothing_is_reported_until_something_changes(cli):
    watch()
    first = check(wins(30, 5, 100))
    assert (first.snapshot, first.since, first.changes) == (1, None, ())
    again = check(wins(30, 5, 100)[::-1])
    assert (again.snapshot, again.since, again.changes) == (1, 1, ())
    assert cli("check", "w.toml", "--quiet") == ""
    assert cli.json("check", "w.toml")["boards"][0].keys() >= {"name", "snapshot", "changes", "claims"}


def test_models_and_items_that_come_and_go():
    watch()
    check({"A": right(15, 20), "B": right(10, 20), "old": right(5, 20)})
    board = check({"A": [None, *right(14, 24)], "B": [None, *right(9, 24)], "new": [None, *right(24, 24)]})
    found = [(change.kind, change.model, change.count) for change in board.changes]
    assert found == [
        ("model_added", "new", None),
        ("model_removed", "old", None),
        ("items_added", None, 5),
        ("items_removed", None, 1),
    ]
    assert board.changes[0].message == "new was added, at rank 1."


def test_a_regrade_is_a_revision_and_restarts_the_record():
    watch(BEATS)
    check({"A": right(11, 20), "B": [*right(10, 19), None]})
    board = check({"A": right(12, 20), "B": right(10, 20)})
    assert [(c.kind, c.model, c.count) for c in board.changes] == [("scores_revised", "A", 1), ("scores_added", "B", 1)]
    assert (board.claims[0].n, board.claims[0].record_since, codes(board)[-1]) == (20, 2, "record_restarted")
    assert [pair.revised for pair in auditor.history("b", pair=("A", "B")).pairs] == [False, True]


@pytest.mark.parametrize(("lead", "resolved"), [(2, False), (80, True)])
def test_a_move_says_whether_it_is_resolved(lead, resolved):
    watch()
    check({"A": right(11, 20), "B": right(10, 20), "C": right(0, 20)})
    board = check({"A": right(11, 200), "B": right(10, 20) + right(lead, 180), "C": right(0, 200)})
    [move] = [change for change in board.changes if change.kind == "rank_moved"]
    assert (move.model, move.rank_before, move.rank, move.resolved) == ("B", 2, 1, resolved)
    assert ("verdict_changed" in kinds(board)) == resolved


def test_changes_are_counted_from_the_last_check_and_not_the_last_pull():
    watch()
    auditor.pull(wins(5, 5, 20), "b")
    assert kinds(check(wins(5, 5, 30))) == ["items_added"]
    auditor.pull(wins(5, 5, 40), "b")
    board = check(wins(5, 5, 50))
    assert (board.since, board.snapshot, board.changes[0].count) == (2, 4, 20)


def test_a_model_that_cannot_be_read_is_not_removed_and_moves_nobody(servers):
    serve_arc(servers)
    board = '[[board]]\nname = "b"\nsource = "oll-v1"\nbenchmark = "arc"\nbest = 3\n'
    watch('model = "o/a"\nbest = true', 'model = "o/b"\nbeats = "c"', board=board)
    assert [claim.status for claim in check().claims] == ["supported"] * 2
    servers.fail("^/api/.*o__a$", 403)
    partial = check()
    assert (partial.partial, partial.error, kinds(partial)) == (True, None, ["model_unread"])
    assert [(claim.status, claim.reason) for claim in partial.claims] == [
        ("undecided", "o/a could not be read whole."),
        ("supported", None),
    ]
    assert check().changes == ()
    servers.mend()
    restored = check()
    assert (kinds(restored), restored.claims[0].record_since) == (["model_restored"], 1)

    servers.fail("^/api/.*o__b$", 403)
    check()
    servers.mend()
    servers.hub[v1_repo("o/b")] = {v1_file(ARC): details(right(601, 1172))}
    assert kinds(check()) == ["model_restored", "scores_revised"]


def test_one_boards_failure_does_not_stop_the_others(cli):
    write("w.toml", '[[board]]\nname = "gone"\nsource = "gone.csv"\n' + BOARD)
    write("s.csv", wins(5, 5, 20))
    result = cli.run("check", "w.toml", "--format", "json", status=1)
    gone, fine = json.loads(result.stdout)["boards"]
    assert ([c["kind"] for c in gone["changes"]], fine["snapshot"]) == (["check_failed"], 1)
    assert "gone.csv" in result.stderr
    assert check().changes == ()
    write("gone.csv", wins(5, 5, 20))
    assert kinds(check()) == ["check_recovered"]


@pytest.mark.parametrize(
    ("claim", "scores", "status"),
    [
        (BEATS, (80, 10, 400), "supported"),
        (BEATS, (10, 80, 400), "refuted"),
        (BEATS, (50, 28, 400), "undecided"),
        (BEATS + '\ntest = "fixed"', (50, 28, 400), "supported"),
        (BEATS + '\ntest = "fixed"\nalpha = 0.001', (50, 28, 400), "undecided"),
        (BEATS, (14, 0, 14), "undecided"),
        ('model = "A"\nnot_worse_than = "B"\nmargin = 0.05', (20, 20, 2000), "supported"),
        ('model = "A"\nnot_worse_than = "B"\nmargin = 0.05', (20, 60, 2000), "supported"),
        ('model = "A"\nnot_worse_than = "B"\nmargin = 0.01', (20, 20, 200), "undecided"),
        ('model = "A"\nnot_worse_than = "B"\nmargin = 0.01', (10, 80, 400), "refuted"),
    ],
)
def test_claims_and_exit_statuses(cli, claim, scores, status):
    watch(claim)
    write("s.csv", wins(*scores))
    assert f"{status.capitalize()}: A" in cli.run("check", "w.toml", status=3 * (status == "refuted")).stdout
    strict = cli.run("check", "w.toml", "--strict", "--format", "json", status=3 * (status != "supported"))
    assert json.loads(strict.stdout)["boards"][0]["claims"][0]["status"] == status


def test_a_claims_interval_is_the_anytime_one():
    watch(BEATS)
    [claim] = check(wins(30, 60, 400)).claims
    assert (claim.low, claim.high) == pytest.approx(
        direct.anytime_interval(np.repeat([1, -1, 0], [30, 60, 310]), 1, 1, 0.05, exact=True)
    )
    watch(BEATS, options="lower-is-better = true")
    assert check().claims[0].gap == pytest.approx(30 / 400)


def test_refuting_shares_alpha_among_rivals_and_benchmarks():
    near = wins(22, 55, 400)
    watch('model = "A"\nbest = true')
    assert check(near).claims[0].status == "refuted"
    others = table({f"x{i}": [0] * 400 for i in range(8)})
    [claim] = check(pd.concat([near, others])).claims
    assert (claim.status, claim.rival) == ("undecided", "B")
    watch(BEATS, BEATS + '\nbenchmark = "near"', BEATS + '\nbenchmark = "x0"')
    board = pd.concat([near.assign(benchmark="near"), *(wins(90, 0, 200, benchmark=f"x{i}") for i in range(8))])
    assert [claim.status for claim in check(board).claims] == ["undecided", "refuted", "supported"]


def test_a_claim_on_each_benchmark_needs_scores_on_each():
    watch(BEATS)
    board = pd.concat([wins(90, 0, 200, benchmark="x"), wins(90, 0, 200, benchmark="y").replace({"A": "C"})])
    [claim] = check(board).claims
    assert (claim.status, claim.reason) == ("undecided", "A has no scores on y.")


def test_scores_with_no_anytime_lens_get_the_fixed_interval_and_a_warning():
    watch(BEATS)
    board = check({"A": [2, 3, 4, 5] * 10, "B": [1, 2, 3, 4] * 10})
    assert (board.claims[0].status, board.claims[0].test, codes(board)[-1]) == ("supported", "fixed", "no_anytime")
    watch('model = "m0"\nbeats = "m1"', options='human = "human"\nrange = [1, 5]')
    board = check(judged_board(skill=(-0.6, 0), bias=(1.2, 0)))
    assert (board.claims[0].status, codes(board)[-1]) == ("refuted", "no_anytime")


def test_a_claim_that_turns_is_a_change():
    watch(BEATS)
    check({"A": right(2, 20), "B": right(0, 20)})
    [change] = [
        c for c in check({"A": right(2, 20) + right(60, 80), "B": right(0, 100)}).changes if c.kind == "claim_changed"
    ]
    assert (change.before, change.after) == ("undecided", "supported")
    gone = check({"C": right(2, 100), "B": right(0, 100)})
    assert (gone.error, gone.claims[0].status) == (None, "undecided")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (BOARD + "alpah = 0.1", ["board 'b'", "Did you mean 'alpha'"]),
        (BOARD + "alpha = 5", ["board 'b'", "alpha must be"]),
        (BOARD + 'alpha = "0.05"', ["alpha must be a finite number"]),
        (BOARD + "top = true", ["top must be"]),
        (BOARD + 'correction = "holms"', ["Did you mean 'holm'"]),
        (BOARD + '[[board.claim]]\nmodel = "A"\nbeat = "B"', ["board 'b', claim 1", "Did you mean 'beats'"]),
        (BOARD + f"[[board.claim]]\n{BEATS}\ntop = 3", ["must stand above its claims"]),
        (BOARD + f'[[board.claim]]\n{BEATS}\ntest = "fixd"', ["Did you mean 'fixed'"]),
        (BOARD + f"[[board.claim]]\n{BEATS}\nbest = true", ["exactly one of"]),
        (BOARD + '[[board.claim]]\nmodel = "A"\nnot_worse_than = "B"', ["needs a margin"]),
        (BOARD + '[[board.claim]]\nmodel = "A"\nbest = false', ["only be true"]),
        (BOARD + f"[board.claim]\n{BEATS}", ["double brackets"]),
        (BOARD + BOARD, ["two boards"]),
        ('[[boards]]\nname = "b"', ["Did you mean 'board'"]),
        ('[[board]]\nname = "b"', ["source is needed"]),
        ("[[board]]\nname = b", ["not valid TOML", "line 2"]),
        ("", ["no [[board]]"]),
    ],
)
def test_a_faulty_watchlist_is_refused_before_anything_is_pulled(cli, text, parts):
    write("s.csv", wins(5, 5, 20))
    message = cli.error("check", write("w.toml", text))
    assert [part for part in ["w.toml", *parts] if part not in message] == []
    assert not Path(os.environ["AUDITOR_DB"]).exists()


def test_an_unknown_model_or_benchmark_is_named_with_the_nearest(cli):
    write("s.csv", wins(5, 5, 20, benchmark="gsm8k"))
    watch(BEATS, 'model = "a"\nbest = true', BEATS + '\nbenchmark = "gsm"')
    message = cli.run("check", "w.toml", status=1).stderr
    assert "w.toml, board 'b', claim 2: there is no model 'a'. Did you mean 'A'?" in message
    assert "claim 3: there is no benchmark 'gsm'. Did you mean 'gsm8k'?" in message


def test_paths_are_the_watchlists_own_as_windows_saves_it():
    write("elsewhere/s.csv", wins(5, 5, 20))
    assert auditor.check(write("elsewhere/w.toml", "\ufeff" + BOARD.replace("\n", "\r\n"))).exit_status == 0
    assert auditor.check(ROOT / "snapshots/watchlist.toml").boards[0].claims[0].status == "supported"


def test_the_webhook_hears_only_of_changes_and_a_failure_is_made_up(servers, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("AUDITOR_WEBHOOK_URL", f"{servers.url}/hooks/hunter2")
    watch()
    check(wins(5, 5, 20))
    assert (auditor.check("w.toml").webhook, servers.posted) == ("nothing_to_send", [])
    servers.fail("/hooks/", 500, times=1)
    write("s.csv", pd.concat([wins(5, 5, 20), table({"<!channel>": [1] * 20})]))
    printed = cli.words("check", "w.toml")
    assert ("did not take the changes (HTTP 500)" in printed, servers.posted) == (True, [])
    printed += cli("check", "w.toml", "--format", "json")
    [body] = servers.posted
    assert body["text"] == "b, snapshot 2:\n- &lt;!channel&gt; was added, at rank 1."
    assert (auditor.check("w.toml").webhook, len(servers.posted)) == ("nothing_to_send", 1)

    monkeypatch.setenv("AUDITOR_WEBHOOK_URL", "hunter2://not a url")
    write("s.csv", wins(5, 5, 20))
    printed += cli.words("check", "w.toml")
    assert "sends them again" in printed
    assert "hunter2" not in printed
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_markdown_and_csv(cli):
    watch(BEATS)
    check(wins(80, 5, 200))
    write("s.csv", pd.concat([wins(80, 5, 200), table({"[x](y)": [1] * 200})]))
    page = cli("check", "w.toml", "--format", "markdown")
    assert "### b: snapshot 2 (since 1)\n\n- \\[x\\](y) was added, at rank 1.\n\n- Supported: A beats B." in page
    write("s.csv", wins(80, 5, 200))
    assert "b,model_removed" in cli("check", "w.toml", "--format", "csv")


@pytest.mark.parametrize(
    ("scores", "options", "status"),
    [
        ((74, 127, 1319), "not-worse --margin 0.01", 3),
        ((5, 6, 100), "not-worse --margin 0.01", 3),
        ((74, 76, 1319), "not-worse --margin 0.03", 0),
        ((127, 74, 1319), "better", 0),
        ((74, 127, 1319), "better", 3),
        ((14, 0, 14), "better", 3),
    ],
)
def test_the_gate(cli, scores, options, status):
    arguments = "pair", write("s.csv", wins(*scores)), "A", "B", "--require", *options.split()
    assert ("The gate is passed" in cli.run(*arguments, status=status).stdout) == (status == 0)
    requirement = json.loads(cli.run(*arguments, "--format", "json", status=status).stdout)["requirement"]
    assert (requirement["test"], requirement["gap"]) == ("fixed", pytest.approx((scores[0] - scores[1]) / scores[2]))


@pytest.mark.parametrize("options", ["--require not-worse", "--margin 0.01", "--require better --margin 0.01"])
def test_a_margin_goes_with_not_worse(cli, options):
    assert "--margin" in cli.error("pair", "mmlu-pro", "a", "b", *options.split(), status=2)


def test_livecodebench_as_it_grew():
    board = pd.read_parquet(shared("data/livecodebench.parquet"))
    write("w.toml", (ROOT / "examples/livecodebench.toml").read_text())
    statuses, added = [], 0
    for month in ("2023-05", "2024-01", "2024-10", "2025-04"):
        board[board.released.str[:7] <= month].to_parquet("scores.parquet")
        found = check()
        statuses.append(found.claims[0].status)
        added += sum(change.count for change in found.changes if change.kind == "items_added")
        assert set(kinds(found)) <= {"items_added", "rank_moved", "verdict_changed", "claim_changed"}
    assert (statuses[0], statuses[-1]) == ("undecided", "supported")
    assert added == 1055 - auditor.history("livecodebench").snapshots[0].items


def test_a_benchmark_that_only_the_rival_has_leaves_the_claim_open():
    scores = pd.concat(
        [
            table({"A": right(90, 100), "B": right(10, 100)}).assign(benchmark="arc"),
            table({"B": right(90, 100)}).assign(benchmark="gsm"),
        ]
    )
    watch(BEATS, 'model = "A"\nbest = true', f'{BEATS}\nbenchmark = "arc"')
    assert [claim.status for claim in check(scores).claims] == ["undecided", "undecided", "supported"]
    assert auditor.pair("s.csv", "A", "B", require="better").requirement.reason == "A has no scores on gsm."


def test_a_run_that_is_cut_short_passes_no_gate_and_lifts_no_refutation():
    for model, arc in (("A", right(90, 100)), ("B", right(10, 100))):
        lm_eval(model, {"arc": samples("arc", acc=arc), "gsm": samples("gsm", acc=arc)}, folder=f"runs/{model}")
    watch('model = "B"\nbeats = "A"\nbenchmark = "arc"', board=BOARD.replace("s.csv", "runs"))
    assert auditor.pair("runs", "A", "B", require="better").requirement.status == "supported"
    assert check().claims[0].status == "refuted"
    [cut] = Path("runs/A").rglob("samples_gsm*")
    cut.write_text("".join(cut.read_text().splitlines(keepends=True)[:50]))
    assert auditor.pair("runs", "A", "B", require="better").requirement.reason == "A could not be read whole."
    assert auditor.pair("runs", "T", "B", require="better", rename={"A": "T"}).requirement.status == "undecided"
    assert check().claims[0].status == "refuted"


def test_a_restored_model_is_held_against_its_last_whole_snapshot():
    def run(model, scores):
        lm_eval(model, {"arc": samples("arc", acc=scores)}, folder=f"runs/{model}")

    for model, count in (("A", 80), ("B", 50), ("C", 20)):
        run(model, right(count, 100))
    watch(board=BOARD.replace("s.csv", "runs"))
    check()
    next(Path("runs/C").rglob("samples_*")).unlink()
    check()
    run("C", right(100, 100))
    assert [(c.model, c.rank_before, c.rank) for c in check().changes if c.kind == "rank_moved"] == [("C", 3, 1)]
    assert [(p.snapshot, p.revised) for p in auditor.history("b", pair=("C", "A")).pairs] == [(1, False), (3, True)]


def test_a_margin_that_no_model_could_miss_is_refused():
    with pytest.raises(auditor.InputError, match="spans all possible scores"):
        auditor.pair(wins(5, 70, 100), "A", "B", require="not-worse", margin=1)
    with pytest.raises(auditor.AuditorError, match="finite number"):
        auditor.pair(wins(5, 70, 100), "A", "B", require="not-worse", margin=10**400)


def test_a_tie_is_no_move():
    watch()
    check({"A": right(10, 20), "B": right(11, 20)})
    assert "rank_moved" not in kinds(check({"A": right(11, 20), "B": right(11, 20)}))


def test_a_second_kind_of_failure_is_news():
    watch('model = "A"\nbeats = "later"')
    assert kinds(check(wins(30, 5, 100))) == ["check_failed"]
    Path("s.csv").unlink()
    assert [kinds(check()), kinds(check())] == [["check_failed"], []]


def test_support_that_rests_on_one_cluster_says_so(cli):
    scores = table({"A": right(100, 400), "B": right(0, 400)})
    write("s.csv", scores.assign(cluster=scores.groupby("model").cumcount() // 100))
    watch(BEATS)
    assert "supported on these clusters" in cli("check", "w.toml")


def test_no_model_is_best_while_a_run_of_an_unknown_one_is_unread():
    def summary(model, score):
        about = {"config_general": {"model_name": model}, "results": {"gsm8k|0": {"em": score}}}
        write(f"out/results/{model}/results_{TIME if model != 'top' else LATER}.json", json.dumps(about))

    for model, count in (("mid", 60), ("low", 10)):
        rows = [{"doc": {"id": str(i), "query": f"q{i}"}, "metric": {"em": x}} for i, x in enumerate(right(count, 100))]
        write(f"out/details/{model}/{TIME}/details_gsm8k|0_{TIME}.parquet", parquet(rows))
        summary(model, count / 100)
    watch('model = "mid"\nbest = true', board=BOARD.replace("s.csv", "out"))
    assert check().claims[0].status == "supported"
    summary("top", 0.98)
    assert check().claims[0].status == "undecided"


def test_a_board_name_with_another_source_is_warned_of():
    watch()
    check(wins(30, 5, 100))
    assert "source_changed" not in codes(check(wins(35, 5, 100)))
    write("other.csv", wins(5, 30, 100))
    watch(board=BOARD.replace("s.csv", "other.csv"))
    assert "source_changed" in codes(check())


def test_a_model_that_leaves_the_best_is_not_said_to_be_gone():
    watch(options="best = 2\n")
    check({"A": right(15, 20), "B": right(10, 20), "C": right(5, 20)})
    board = check({"A": right(15, 20), "B": right(10, 20), "C": right(12, 20)})
    assert "B was removed, or is no longer among the best 2." in [change.message for change in board.changes]


@pytest.mark.parametrize(("mended", "news"), [(True, ["check_recovered"]), (False, [])])
def test_a_state_that_says_only_that_the_check_failed_still_loads(mended, news):
    watch()
    with opened(None, write=True) as store:
        changes.remember(store, "b", {"snapshot": None, "unread": {}, "claims": {}, "failed": True}, None)
    board = check(wins(5, 5, 20) if mended else None)
    assert kinds(board) == news
    with opened(None) as store:
        state = changes.recall(store, "b")
    assert state.keys() == {"snapshot", "unread", "claims", "failed", "error", "source", "decided", "news"}
    assert (state["failed"], state["error"]) == (not mended, board.error)


def test_a_fixed_claim_is_not_warned_of_for_its_anytime_twin():
    watch(BEATS, BEATS + '\ntest = "fixed"')
    board = check(wins(80, 10, 400))
    assert ([claim.test for claim in board.claims], codes(board).count("no_anytime")) == (["anytime", "fixed"], 0)


def test_each_claim_is_held_against_its_own_clusters():
    even = [1, 1, 1, 0] * 100
    scores = table({"A": right(100, 400), "B": right(0, 400), "C": even})
    watch(BEATS, 'model = "C"\nbeats = "B"', 'model = "B"\nnot_worse_than = "A"\nmargin = 0.5')
    board = check(scores.assign(cluster=scores.groupby("model").cumcount() // 100))
    assert [claim.status for claim in board.claims] == ["supported"] * 3
    warned = [
        notice.message.split(" is supported")[0] for notice in board.warnings if "clusters of items" in notice.message
    ]
    assert warned == ["The claim that A beats B", "The claim that B is within 50 points of A, or better"]


def test_a_newcomers_rank_on_one_benchmark_is_not_given_as_its_rank_on_the_board():
    x = judged_board(skill=(0, -0.3, 0.8)).assign(benchmark="x")
    y = judged_board(skill=(0, -0.3, -1.2)).assign(benchmark="y")
    scores = pd.concat([x, y])
    watch(options='human = "human"\nrange = [1, 5]')
    check(scores[scores.model != "m2"])
    board = check(scores)
    assert "no_overall" in codes(board)
    assert [(c.message, c.rank) for c in board.changes if c.kind == "model_added"] == [("m2 was added.", None)]


def test_a_newcomer_gets_no_rank_while_a_model_cannot_be_read():
    def run(model, count):
        lm_eval(model, {"arc": samples("arc", acc=right(count, 100))}, folder=f"runs/{model}")

    for model, count in (("A", 90), ("B", 50), ("C", 20)):
        run(model, count)
    watch(board=BOARD.replace("s.csv", "runs"))
    check()
    next(Path("runs/A").rglob("samples_*")).unlink()
    run("new", 70)
    assert [(c.message, c.rank) for c in check().changes if c.kind == "model_added"] == [("new was added.", None)]


def error_rates():
    scores = np.random.default_rng(0).random(200) / 5
    return table({"A": scores + 0.3, "B": scores}).rename(columns={"score": "wer"})


def test_a_score_named_like_a_loss_supports_nothing_until_its_direction_is_given(cli):
    watch(BEATS, options='score_column = "wer"\n')
    [claim] = check(error_rates()).claims
    assert claim.status == "undecided" and "which way the score points" in claim.reason
    assert "lower_is_better = true" in cli.words("check", "w.toml")
    assert "lower may be better" in " ".join(str(auditor.site("w.toml", "pub")).split())
    for target in ("b", auditor.export("b", "b.tally").path):
        assert codes(auditor.audit(target)).count("doubtful_direction") == 1
        assert auditor.pair(target, "A", "B", require="better").requirement.status == "undecided"
        assert auditor.pair(target, "B", "A", require="better", lower_is_better=True).requirement.passed
        assert "which way it points" in cli.error("diff", "B", "A", "--in", target, "--fail-if", "worse", status=2)
    for lower, status in (("false", "supported"), ("true", "refuted")):
        watch(BEATS, options=f'score_column = "wer"\nlower_is_better = {lower}\n')
        assert check().claims[0].status == status


def test_a_run_that_broke_off_is_still_known_in_the_store():
    scores = (np.random.default_rng(0).random((2, 400)) < 0.6).astype(int)
    scores[1, 200:] = 0
    watch(BEATS, 'model = "A"\nbest = true')
    board = check({"A": scores[0], "B": scores[1]})
    assert [claim.status for claim in board.claims] == ["undecided"] * 2
    assert codes(board).count("broken_off") == str(auditor.audit("b")).count("0 on its last") == 1


def test_a_claim_that_is_supported_after_a_loss_names_it_at_every_check():
    math, code = wins(80, 5, 200, benchmark="math"), wins(5, 80, 200, benchmark="code")
    watch(BEATS, 'model = "A"\nbest = true\nbenchmark = "math"')
    first = check(pd.concat([math, code, table({"C": right(200, 200)}, benchmark="math")]))
    assert [claim.status for claim in first.claims] == ["refuted"] * 2
    for board in (check(math), check()):
        assert [claim.passed for claim in board.claims] == [True, True]
        assert ["without code, which" in claim.sentence for claim in board.claims] == [True, False]
        assert ["without C, which" in claim.sentence for claim in board.claims] == [False, True]


def test_a_claim_that_cannot_be_asked_is_named_and_the_others_are_decided():
    watch(BEATS, 'model = "A"\nnot_worse_than = "B"\nmargin = 5')
    board = check(wins(60, 5, 100))
    assert "claim 2: A margin of 5 spans" in board.error and [claim.passed for claim in board.claims] == [True]


def test_a_check_and_a_site_name_a_model_whose_file_was_emptied(cli):
    for model, own in wins(60, 5, 100).groupby("model"):
        write(f"runs/{model}.csv", own)
    write("runs/C.csv", table({"C": right(100, 100)}))
    watch('model = "A"\nbest = true', board=BOARD.replace("s.csv", "runs"))
    check()
    write("runs/C.csv", "")
    assert "runs/C.csv" in cli.words("check", "w.toml")
    assert "C could not be read whole, and might rank first" in cli.words("site", "w.toml", "-o", "pub")
    auditor.remove("b")
    assert "may hold a better model" in check().claims[0].reason
