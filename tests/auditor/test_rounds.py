"""Label, look, label again: a plan of rounds, and what every judged command makes of it."""

import json
import shlex
from pathlib import Path

import label_rounds
import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.output.terminal import to_terminal
from auditor_stats.sequential.spending import Looks
from tests.boards import codes, figures, judged_board, said, write
from tests.harnesses import lm_eval, right

TRUTH = judged_board(skill=(0.4, 0, 0), labels=300).assign(answer=lambda board: "a" + board.index.astype(str))
BOARD = TRUTH.drop(columns="human")
PLAN = (30, 60, 120, 240)
# Golden values for the plan's looks at α = 0.05.
LEVELS = (0.0125, 0.0161, 0.0174, 0.0182)
UNPLANNED = "unplanned_labels"


def fill(name):
    sheet = pd.read_csv(name)
    return write(name, sheet.assign(label=sheet.answer.map(TRUTH.set_index("answer").human)))


def drawn(name, **options):
    return fill(auditor.label(write("s.csv", BOARD), name, **options).path)


def column(labelled, models=3):
    kept = TRUTH[TRUTH.model < f"m{models}"]
    return kept.assign(human=kept.human.where(kept.item.isin(TRUTH.item.unique()[:labelled])))


def test_following_the_printed_commands_goes_through_the_plan(cli):
    write("my scores.csv", BOARD.replace({"m2": "old"}))
    reading = ["my scores.csv", "--rename", "old=m2"]
    assert "round 1 of 3" in cli("label", *reading, "--rounds", "20,40,80", "-o", "round-1.csv")
    for number, total in enumerate((20, 40, 80), 1):
        reading += ["--labels", fill(f"round-{number}.csv")]
        found = json.loads(cli("audit", *reading, "--format", "json"))
        step = found["labelling"]
        assert (step["round"], step["labelled"], step["error_rate_held"]) == (number, total, True)
        assert UNPLANNED not in [warning["code"] for warning in found["warnings"]]
        if number < 3:
            assert step["more"] == total
            assert cli("compare", *reading).splitlines()[-1] == step["command"]
            cli(*shlex.split(step["command"])[1:])
    assert (step["more"], step["command"]) == (0, None)
    assert "last round is done" in cli.error("label", *reading)
    assert "error rate is not held" in " ".join(cli("label", *reading, "--n", 30).split())


@pytest.mark.parametrize(("labelled", "level"), list(zip(PLAN, LEVELS, strict=True)))
def test_a_round_is_one_look_at_its_level(labelled, level):
    board = column(labelled, models=2)
    for command in (auditor.audit, auditor.compare, auditor.judge_alignment):
        found = command(board, human="human", rounds=PLAN)
        assert found.labelling.level == pytest.approx(level, abs=6e-5)
        assert found.labelling.next_step in to_terminal(found.page(), 500).rsplit("Columns", 1)[1]
        single = command(board, human="human", alpha=found.labelling.level)
        assert found.models == single.models or command is auditor.compare
        if command is not auditor.judge_alignment:
            assert [model.ci_low for model in found.models] == [model.ci_low for model in single.models]
            [pair], [alone] = found.pairs, single.pairs
            assert (pair.p_value, pair.ci_low, pair.ci_high) == (alone.p_value, alone.ci_low, alone.ci_high)
            assert pair.p_adjusted > pair.p_value
        if command is auditor.audit:
            assert (pair.fixed_q, pair.verdict, pair.labels_needed) == (
                alone.fixed_q,
                alone.verdict,
                alone.labels_needed,
            )
        if labelled > 30:
            break


def test_a_gap_that_one_look_would_find_is_not_found_in_a_round():
    board = column(60, models=2)
    p = auditor.audit(board, human="human").pairs[0].p_value
    for alpha, shown in ((1.5 * p, False), (6 * p, True)):
        options = {"human": "human", "alpha": alpha, "rounds": PLAN}
        gate = auditor.pair(board, "m0", "m1", require="better", **options)
        [compared] = auditor.compare(board, **options).pairs
        assert gate.requirement.passed == compared.differs == (compared.ci_low > 0) == shown
        assert (gate.pairs[0].p_adjusted <= alpha) == (gate.models[1].rank_low == 2) == shown
        assert (gate.labelling.more, gate.requirement.looks) == (0 if shown else 60, 2)
        diff = auditor.diff("m1", "m0", board=board, **options)
        assert (diff.benchmarks[0].outcome == "better") == (diff.benchmarks[0].ci_low > 0) == shown
        assert diff.labelling.more == gate.labelling.more
        if not shown:
            assert "significant" not in " ".join(gate.explanations[0].finding)
    # The best set is one-sided.
    assert auditor.audit(board, human="human", alpha=0.75 * p).summary.best_set == ("m0",)
    assert auditor.audit(board, human="human", alpha=0.75 * p, rounds=PLAN).summary.best_set == ("m0", "m1")


def test_with_many_pairs_the_recursion_runs_at_each_pairs_share():
    options = {"human": "human", "rounds": PLAN, "correction": "bonferroni"}
    looks = Looks.within_budget(PLAN[:2], PLAN[-1])
    for command in (auditor.audit, auditor.compare):
        pair = min(command(column(60), **options).pairs, key=lambda pair: pair.p_value)
        assert looks.level(pair.p_adjusted / 3) == pytest.approx(pair.p_value, rel=1e-3)


def test_one_round_is_as_with_no_plan():
    plain, planned = (auditor.audit(column(30), human="human", rounds=plan) for plan in ((), 30))
    assert figures(plain) == figures(planned)
    assert (plain.warnings, plain.labelling.more, plain.labelling.level) == (planned.warnings, 0, 0.05)
    assert auditor.audit(BOARD).labelling is None


@pytest.mark.parametrize(
    ("labelled", "number", "more", "held"),
    [(20, 1, 10, False), (28, 1, 32, True), (45, 2, 15, False), (58, 2, 62, True), (250, 4, 0, False)],
)
def test_counts_that_are_no_planned_total(labelled, number, more, held):
    found = auditor.audit(column(labelled), human="human", rounds=PLAN)
    assert (found.labelling.round, found.labelling.more, found.labelling.error_rate_held) == (number, more, held)
    assert (UNPLANNED not in codes(found)) == held


def test_more_labels_with_no_plan_warn_wherever_they_go():
    first = drawn("first.csv")
    assert UNPLANNED in codes(auditor.label("s.csv", "second.csv", labels=first))
    both = [first, fill("second.csv")]
    auditor.pull("s.csv", "b", labels=both)
    for found in (
        auditor.compare("s.csv", labels=both),
        auditor.audit("s.csv", labels=both, rounds="30,60"),
        auditor.judge_alignment("s.csv", labels="second.csv"),
        auditor.pair("b", "m0", "m1", human="human"),
    ):
        assert "error rate is not held" in said(found, UNPLANNED)
        assert not found.labelling.error_rate_held
    assert UNPLANNED not in codes(auditor.audit("b")) + codes(auditor.audit("b", labels=first))


def test_sheets_that_were_drawn_apart_warn_and_parts_of_one_do_not():
    first = drawn("first.csv")
    assert UNPLANNED in codes(auditor.audit("s.csv", labels=[first, drawn("other.csv", seed=1)]))
    parts = [write(f"{i}.csv", pd.read_csv(first)[i::3]) for i in range(3)]
    assert UNPLANNED not in codes(auditor.audit("s.csv", labels=parts))


def test_copies_are_one_round_and_a_plan_cannot_change(cli):
    first = drawn("first.csv", rounds=PLAN)
    copy = write("copy.csv", pd.read_csv(first).assign(label=lambda sheet: 6 - sheet.label))
    found = auditor.audit("s.csv", labels=[first, copy]).labelling
    assert (found.round, found.more, found.error_rate_held) == (1, 30, True)
    assert "plans of rounds differ" in cli.error("audit", "s.csv", "--labels", first, "--rounds", "30,60")
    assert "Leave out --n" in cli.error("label", "s.csv", "--labels", first, "--n", 10, status=2)
    second = drawn("second.csv", labels=[first, copy])
    assert "round 1 are left out" in said(auditor.audit("s.csv", labels=second), UNPLANNED)
    late = auditor.label("s.csv", "late.csv", labels=drawn("plain.csv"), rounds=PLAN)
    assert (late.round, late.items, UNPLANNED in codes(late)) == (2, 30, True)
    write(first, Path(first).read_text().replace("-1of30", "-9of30"))
    assert "'sheet_id' was changed" in cli.error("audit", "s.csv", "--labels", first)


def test_a_pairs_next_round_is_for_the_models_that_have_labels():
    first = drawn("first.csv", rounds=PLAN, models="m1,m2")
    assert "--models m1 --models m2" in auditor.pair("s.csv", "m1", "m2", labels=first).labelling.command


def test_plans_that_cannot_be_followed(cli):
    write("s.csv", BOARD)
    for plan, why in (("30,30", "running totals"), ("60,30", "running"), ("10,20", "15 or more"), ("30,x", "whole")):
        assert why in cli.error("label", "s.csv", "--rounds", plan, status=2)
    assert "Only 300 items" in cli.error("label", "s.csv", "--rounds", "30,400")
    assert "--human or --labels" in cli.error("audit", "s.csv", "--rounds", "30,60", status=2)


def test_a_watchlists_claims_spend_alpha_once():
    claim = '[[board.claim]]\nmodel = "m1"\nbeats = "m2"\n'
    board = '[[board]]\nname = "b"\nsource = "s.csv"\nhuman = "human"\nrounds = [30, 60, 120, 240]\n'
    write("w.toml", f'{board}{claim}{claim}test = "spending"\n{claim}test = "fixed"\n')
    for labelled, level in zip(PLAN[:2], LEVELS, strict=False):
        write("s.csv", column(labelled))
        [checked] = auditor.check("w.toml").boards
        assert [claim.level for claim in checked.claims] == pytest.approx([level] * 3, abs=6e-5)
        assert not {"no_anytime", "record_restarted"} & set(codes(checked))
        assert checked.labelling.more == labelled
        assert "--rounds" in checked.labelling.command
    assert auditor.audit("b", human="human").labelling.rounds == PLAN


def test_a_report_has_the_next_step_and_no_folder():
    target = Path(write("s.csv", column(30))).resolve()
    auditor.report(target, "r.html", human="human", rounds=PLAN)
    page = Path("r.html").read_text(encoding="utf-8")
    assert "Next: label 30 more" in page
    assert str(target.parent) not in page


def test_a_sheet_stays_valid_when_some_of_its_scores_are_left_unread(cli):
    sheet = drawn("sheet.csv")
    found = auditor.compare("s.csv", labels=sheet, exclude="m2")
    assert found.pairs == auditor.compare("s.csv", labels=sheet, models="m0,m1").pairs
    assert "30 rows of sheet.csv" in said(found, "unused_labels")
    item = BOARD.set_index("answer").item[pd.read_csv(sheet).answer[0]]
    assert auditor.audit("s.csv", labels=sheet, exclude=item).pairs[0].n_labels == 29
    other = write("other.csv", BOARD.assign(item=BOARD.item + "x"))
    assert "belongs to other data" in cli.error("audit", other, "--labels", sheet, "--exclude", "m2")
    for model in "abc":
        lm_eval(model, {"t": right(20, 40)})
    path = auditor.label("results", n=20).path
    write(path, pd.read_csv(path).assign(label=np.arange(60) % 2))
    for narrowed in ({"models": "*a,*b"}, {"exclude": "*c"}):
        assert auditor.audit("results", labels=path, **narrowed).pairs[0].n_labels == 20


def test_the_planned_loop_holds_its_error_rate_and_finds_a_gap():
    """The benchmark's loop, on simulated ratings with a judge that favours some models."""
    table = judged_board(skill=(0, 0, 0), bias=(0.5, 0, -0.5), labels=300)
    tables = (table.pivot_table(values, "model", "item").to_numpy() for values in ("score", "human"))
    judged, random = label_rounds.JudgedSet(*tables, (1, 5)), np.random.default_rng(0)
    assert label_rounds.false_findings(judged, PLAN, label_rounds.planned_loop, 60, random).share <= 0.075
    finds, labelled = label_rounds.power(judged, PLAN, 10, random)
    assert finds.share >= 0.8
    assert labelled < 200


def test_a_first_round_in_a_column_goes_on_in_sheets():
    board = judged_board(skill=(0.1, 0), bias=(0, 0), labels=30)
    options = {"human": "human", "rounds": "30,60", "range": (1, 5)}
    board["answer"] = board.model + board.item
    auditor.label(board, "second.csv", show="answer", **options)
    sheet = pd.read_csv("second.csv")
    truth = dict(zip(sheet.answer, np.arange(len(sheet)) % 5 + 1, strict=True))
    sheet.assign(label=sheet.answer.map(truth)).to_csv("second.csv", index=False)
    found = auditor.audit(board, labels="second.csv", **options)
    in_one_column = auditor.audit(board.assign(human=board.human.fillna(board.answer.map(truth))), **options)
    assert (found.labelling.round, found.labelling.error_rate_held) == (2, True)
    assert (found.pairs, codes(found)) == (in_one_column.pairs, codes(in_one_column))
