"""Scores that are no plain means, against direct computations, sacrebleu and the harness's own results."""

import json
import math
import re
import shutil
import zipfile
from dataclasses import asdict
from itertools import combinations
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import sacrebleu

import auditor
from auditor.storage.schema import MIGRATIONS
from tests.boards import SHARED

SAMPLES = SHARED / "samples"
WORDS = np.array([f"w{i}" for i in range(30)])


def sample(name):
    if not (SAMPLES / name).exists():
        pytest.skip(f"../shared/samples/{name} is absent")
    return SAMPLES / name


def codes(result):
    return {notice.code: notice.message for notice in result.warnings}


def scores(result):
    return {model.model: model.score for model in result.models}


def classified(items=120, classes=("cat", "dog", "eel"), skill=(("a", 0.85), ("b", 0.45), ("c", 0.4)), seed=0):
    random = np.random.default_rng(seed)
    label = random.choice(classes, items)
    guessed = {m: np.where(random.random(items) < p, label, random.choice(classes, items)) for m, p in skill}
    return pd.concat(
        pd.DataFrame({"model": m, "item": range(items), "label": label, "prediction": own})
        for m, own in guessed.items()
    ).reset_index(drop=True)


def costed(items=80, seed=0):
    random = np.random.default_rng(seed)
    own = {"a": (1, 0.7), "b": (3, 0.5)}
    return pd.concat(
        pd.DataFrame(
            {
                "model": m,
                "item": range(items),
                "cost": c * random.lognormal(size=items),
                "solved": random.random(items) < p,
            }
        )
        for m, (c, p) in own.items()
    ).reset_index(drop=True)


def translated(items=40, seed=0):
    random = np.random.default_rng(seed)
    references = [random.choice(WORDS, random.integers(1, 15)) for _ in range(items)]
    rows = [
        (m, i, " ".join(np.where(random.random(len(r)) < p, r, "x")[: random.integers(len(r) // 2, 20)]), " ".join(r))
        for m, p in (("a", 0.9), ("b", 0.3))
        for i, r in enumerate(references)
    ]
    return pd.DataFrame(rows, columns=["model", "item", "output", "reference"])


def lossy(items=40, seed=0):
    random = np.random.default_rng(seed)
    size = random.integers(5, 50, items)
    return pd.concat(
        pd.DataFrame(
            {
                "model": m,
                "item": range(items),
                "loglikelihood": -random.gamma(size * rate),
                "tokens": size,
                "bytes": 4 * size,
            }
        )
        for m, rate in (("a", 2), ("b", 3))
    ).reset_index(drop=True)


def f1_of(rows, positive):
    wanted, said = rows.label.to_numpy() == positive, rows.prediction.to_numpy() == positive
    return 2 * (wanted & said).sum() / (wanted.sum() + said.sum())


def mcc_of(rows):
    names = sorted({*rows.label, *rows.prediction})
    x, y = ((own := column.to_numpy()[:, None] == names) - own.mean(axis=0) for column in (rows.label, rows.prediction))
    return (x * y).sum() / math.sqrt((x * x).sum() * (y * y).sum())


CASES = {
    "f1": (classified(130, (0, 1)), lambda rows: f1_of(rows, 1)),
    "macro-F1": (classified(200), lambda rows: np.mean([f1_of(rows, own) for own in ("cat", "dog", "eel")])),
    "mcc": (classified(200), mcc_of),
    "bleu": (translated(20), lambda rows: sacrebleu.corpus_bleu(list(rows.output), [list(rows.reference)]).score),
    "chrF": (translated(20), lambda rows: sacrebleu.corpus_chrf(list(rows.output), [list(rows.reference)]).score),
    "perplexity": (lossy(), lambda rows: math.exp(-rows.loglikelihood.sum() / rows.tokens.sum())),
    "bits-per-byte": (lossy(), lambda rows: -rows.loglikelihood.sum() / rows["bytes"].sum() / math.log(2)),
    "ratio": (costed(40), lambda rows: rows.cost.sum() / rows.solved.sum()),
}


def asking(metric):
    return {"per": "solved"} if metric == "ratio" else {"metric": metric}


@pytest.mark.parametrize("metric", CASES)
def test_scores_and_errors_are_those_of_a_direct_jackknife_on_the_shared_items(metric):
    table, direct = CASES[metric]
    table = table[(table.model != "b") | (table["item"] > 1)]
    result = auditor.audit(table, models="a,b", **asking(metric))
    a, b = (table[table.model == model] for model in "ab")
    assert scores(result) == pytest.approx({"a": direct(a), "b": direct(b)}, rel=1e-9)
    a, [pair], [described] = a[a["item"] > 1], result.pairs, result.benchmarks
    without = [direct(a[a["item"] != i]) - direct(b[b["item"] != i]) for i in b["item"]]
    assert (pair.a, pair.n, described.kind) == ("a", len(b), "corpus")
    assert described.lower_is_better == (metric in ("perplexity", "bits-per-byte", "ratio"))
    assert pair.gap == pytest.approx(abs(direct(a) - direct(b)), rel=1e-9)
    assert pair.se == pytest.approx(np.std(without) * (len(b) - 1) / math.sqrt(len(b)), rel=1e-6)
    assert pair.anytime_q is None


def test_a_rare_class_that_is_all_right_by_luck_still_has_an_error():
    label = np.array([1] * 3 + [0] * 97)
    own = {"a": label, "b": 0 * label}
    table = pd.concat(pd.DataFrame({"model": m, "item": range(100), "label": label, "pred": own[m]}) for m in own)
    result = auditor.audit(table, metric="f1")
    # One more positive takes a's F1 to 1 or 6/7, and b's to 2/5 or 0. Leaving one out changes neither.
    assert result.models[0].se == pytest.approx(1 / 7)
    assert result.pairs[0].se == pytest.approx(math.sqrt((1 / 49 + 4 / 25) / 2))


def test_every_score_is_the_harness_s_own():
    folder = sample("lm-eval-corpus-metrics")
    shown = {}
    for file in folder.glob("*/results_*.json"):
        content = json.loads(file.read_text())
        for task, own in content["results"].items():
            for key in (key for key in own if "," in key and "stderr" not in key):
                shown[content["model_name"], task, key.partition(",")[0]] = own[key]
    found = {}
    for metrics in ((), ("mcc", "chrf", "byte_perplexity"), ("bits_per_byte",)):
        result = auditor.audit(folder, metric=metrics)
        taken = {origin.task: origin.metric for origin in result.source.origins}
        found |= {(m.model, m.benchmark, taken[m.benchmark]): m.score for m in result.models}
        assert [check.agrees for check in result.source.checks] == [True] * 8
        assert "different units" in codes(result)["no_overall"]
    assert found == pytest.approx(shown, rel=1e-9)
    assert len(found) == 16


def test_a_harness_s_first_metric_is_named_before_the_answer(cli):
    said = cli.words("audit", sample("lm-eval-corpus-metrics"), "--benchmark", "toy_text")
    assert "by perplexity" in said and "Lower scores are better" in said
    assert said.index("first metric: 'word_perplexity', and not 'byte_perplexity' or 'bits_per_byte'") < said.index(
        "is first"
    )


@pytest.mark.parametrize("metric", ["bleu", "chrf"])
def test_text_files_get_sacrebleu_s_scores_and_the_errors_of_a_paired_bootstrap(metric):
    folder = sample("wmt-ted")
    golden, reference = json.loads((folder / "golden.json").read_text()), folder / "references/ende.ref.txt"
    result = auditor.audit(folder / "system-outputs/ende", reference=reference, metric=metric, pairs="all")
    assert scores(result) == pytest.approx({name: own[metric] for name, own in golden["systems"].items()}, rel=1e-12)
    assert result.benchmarks[0].metric_detail.split("|")[:-1] == golden[f"{metric}_signature"].split("|")[:-1]
    table = auditor.read(folder / "system-outputs/ende", reference=reference, metric=metric)
    drawn = np.random.default_rng(0).multinomial(529, np.full(529, 1 / 529), 2000)
    score = (sacrebleu.BLEU() if metric == "bleu" else sacrebleu.CHRF())._compute_score_from_stats
    resampled = {
        model: np.array([score(list(sums)).score for sums in drawn @ np.stack(own.counts)])
        for model, own in table.groupby("model")
    }
    for pair in result.pairs:
        assert pair.se == pytest.approx(np.std(resampled[pair.a] - resampled[pair.b]), rel=0.06)


def test_text_files_take_several_references_and_must_have_a_line_for_each_item(cli):
    table, other = translated(), list(translated(seed=1).reference[:40])
    texts = {f"test.{m}": list(own.output) for m, own in table.groupby("model")}
    for name, lines in (texts | {"ref": list(table.reference[:40]), "other": other, "short": ["x"]}).items():
        Path(name).write_text("\n".join(lines) + "\n")
    found = cli.scores("audit", *texts, "--reference", "ref", "--reference", "other")
    both = [list(table.reference[:40]), other]
    assert found == pytest.approx({name: sacrebleu.corpus_bleu(own, both).score for name, own in texts.items()})
    assert "short has 1 line, and ref has 40" in cli.error("audit", "test.a", "short", "--reference", "ref")
    assert (
        "NEW is worse"
        in cli.run("diff", *texts, "--reference", "ref", "--metric", "chrf", "--fail-if", "worse", status=3).stdout
    )
    assert (
        cli.json("diff", *texts, "--reference", "ref", "--margin", "99pt", "--fail-if", "worse")["gate"]["margin"] == 99
    )


def runs_table(runs, items=30, seed=0):
    random = np.random.default_rng(seed)
    rows = [
        (m, i, r, int(random.random() < i / items)) for m, n in runs.items() for i in range(items) for r in range(n)
    ]
    return pd.DataFrame(rows, columns=["model", "item", "run", "score"])


@pytest.mark.parametrize(("metric", "rule"), [("pass@3", any), ("pass^3", all)])
def test_pass_at_k_is_the_share_of_all_sets_of_k_runs(metric, rule):
    table = runs_table({"a": 5, "b": 4, "few": 2})
    table = table.drop(table.query("model == 'b' and item == 7 and run > 1").index)
    result = auditor.audit(table, metric=metric, missing="pairwise")
    enough = table.groupby(["model", "item"]).filter(lambda own: len(own) >= 3).groupby(["model", "item"]).score
    direct = enough.apply(lambda own: np.mean([rule(some) for some in combinations(own, 3)])).groupby("model").mean()
    assert scores(result) == pytest.approx(direct.to_dict())
    said = " ".join(notice.message for notice in result.warnings if notice.code == "too_few_runs")
    assert "of each item: few." in said and "1 item of b" in said
    with pytest.raises(auditor.InputError, match="no score for 'few'"):
        auditor.diff("a", "few", board=table, metric=metric)
    assert set(scores(auditor.audit(table, metric=metric, missing="wrong"))) == {"a", "b"}


def test_a_stored_board_keeps_its_runs_for_any_k(cli):
    runs_table({"a": 5, "b": 5}).to_csv("s.csv", index=False)
    cli("pull", "s.csv", "--as", "b", "--metric", "pass@2")
    assert (
        cli.scores("audit", "b") == cli.scores("audit", "s.csv", "--metric", "pass@2") != cli.scores("audit", "s.csv")
    )
    assert cli.scores("audit", "b", "--metric", "pass^4") == cli.scores("audit", "s.csv", "--metric", "pass^4")
    assert cli.scores("compare", "b") == pytest.approx(cli.scores("audit", "b"))
    assert "at least one of 2 runs passes" in cli.words("audit", "b")
    assert "needs 6 runs of each item, and most have 5" in cli.error("audit", "b", "--metric", "pass@6")


def test_the_store_and_an_export_give_the_audit_of_the_table(cli):
    table = classified().assign(subject=lambda rows: rows["item"] % 6).iloc[:-5]
    table.to_csv("s.csv", index=False)
    cli("pull", "s.csv", "--as", "b", "--metric", "macro-f1")
    cli("export", "b", "-o", "b.tally")
    own = auditor.audit("s.csv", metric="macro-f1")
    for target in ("b", "b.tally"):
        for pair, same in zip(auditor.audit(target).pairs, own.pairs, strict=True):
            assert asdict(pair) == pytest.approx(asdict(same))
    assert own.pairs[0].cluster_q is not None
    assert json.loads(zipfile.ZipFile("b.tally").read("leaderboard-auditor.json"))["format_version"] == 2
    assert not auditor.pull("s.csv", name="b", metric="macro-f1").changed
    # One wrong answer becomes another: the item's own score stays, and its counts change.
    row = table.query("label == 'cat' and prediction == 'dog'").index[0]
    table.assign(prediction=table.prediction.mask(table.index == row, "eel")).to_csv("s.csv", index=False)
    assert auditor.pull("s.csv", name="b", metric="macro-f1").changed
    assert cli.scores("audit", "b@1") == pytest.approx(scores(own)) != cli.scores("audit", "b")


def test_a_store_from_before_counts_takes_them_and_keeps_its_boards(cli, tmp_path):
    runs_table({"a": 1, "b": 1}).to_csv("old.csv", index=False)
    cli("pull", "old.csv", "--as", "old", "--db", "new.duckdb")
    with duckdb.connect("old.duckdb") as old:
        for version, name in enumerate(list(MIGRATIONS)[: list(MIGRATIONS).index("item_counts")], 1):
            old.execute(f"{MIGRATIONS[name]}; insert into auditor_format values ({version}, '{name}')")
        old.execute("attach 'new.duckdb' as n (read_only); insert into snapshots from n.snapshots")
        old.execute("insert into score_history by name select * exclude counts from n.score_history")
    shutil.copy("old.duckdb", "locked.duckdb")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.access", lambda *_, **__: False)
        assert cli.scores("audit", "old", "--db", "locked.duckdb") == cli.scores("audit", "old.csv")
    auditor.pull(costed(), name="new", per="solved", db="old.duckdb")
    assert cli.scores("audit", "old", "--db", "old.duckdb") == cli.scores("audit", "old.csv")
    assert scores(auditor.audit("new", db="old.duckdb")) == scores(auditor.audit(costed(), per="solved"))


def test_a_diff_and_its_gate_follow_the_metric_s_direction():
    old, new = (own.drop(columns="model").reset_index(drop=True) for _, own in costed().groupby("model"))
    result = auditor.diff(old, new, per="solved", fail_if="worse")
    [row] = result.benchmarks
    assert row.change == pytest.approx(old.cost.sum() / old.solved.sum() - new.cost.sum() / new.solved.sum())
    assert (row.outcome, result.gate.passed) == ("worse", False)
    assert auditor.diff(new, old, per="solved", require="better").gate.passed
    # At the same cost, three solves are lost.
    lost = old.assign(solved=old.solved.mask(old.index.isin(old.index[old.solved][:3]), False))
    [row] = auditor.diff(old, lost, per="solved").benchmarks
    assert (row.broken, row.fixed) == (3, 0)
    assert not auditor.diff(new, old.iloc[:-5], per="solved", require="better").gate.passed
    assert auditor.pair(costed(), "a", "b", per="solved", require="better").requirement.passed


def test_runs_pool_their_counts_and_keep_their_own_scores():
    first = classified()
    table = pd.concat([first.assign(run=0), first.assign(run=1, prediction=np.roll(first.prediction, 120))])
    result = auditor.audit(table, metric="mcc")
    for model in result.models:
        own = table[table.model == model.model]
        assert model.score == pytest.approx(mcc_of(own))
        assert model.run_scores == pytest.approx([mcc_of(run) for _, run in own.groupby("run")])
    assert all(pair.runs_p_value is not None for pair in result.pairs)


def test_doubts_are_named():
    table = classified()
    table.loc[table["item"] == 0, "label"], table.loc[[1, 2], "prediction"] = "yak", "no idea"
    said = codes(auditor.audit(table, metric="macro-f1", average="macro"))
    assert "1 of 4 classes has under 5" in said["rare_classes"] and "2 of a" in said["stray_predictions"]
    assert "--average macro" in said["unused_option"] or "average=" in said["unused_option"]
    table.loc[5, "label"] = "yak"
    assert "1 item (5)" in codes(auditor.audit(table, metric="mcc"))["changed_questions"]
    old, new = (table[table.model == model].drop(columns="model") for model in "ab")
    assert "1 item (5)" in codes(auditor.diff(old, new, metric="mcc"))["changed_questions"]
    assert "changed_questions" not in codes(auditor.audit(classified().drop(columns="item"), metric="mcc", match="row"))
    hopeless = costed().query("model == 'a'").assign(model="c", solved=lambda rows: rows["item"] < 9)
    result = auditor.audit(pd.concat([costed(), hopeless]), per="solved")
    assert set(scores(result)) == {"a", "b"} and codes(result)["unscorable_models"].endswith(": c.")


def test_the_positive_class_is_named_by_value():
    for classes, value in ((("ham", "spam"), ["spam=1", "ham=0"]), ((2, 1), ["2=0"]), ((False, True), [])):
        table = classified(40, classes)
        direct = {model: f1_of(own, classes[1]) for model, own in table.groupby("model")}
        assert scores(auditor.audit(table, metric="f1", value=value)) == pytest.approx(direct)


@pytest.mark.parametrize(
    ("table", "arguments", "said"),
    [
        (classified(), "audit", "add --metric accuracy or macro-f1"),
        (classified(), "audit --metric f1", "row 2: 'eel' in column 'label' is not 0 or 1"),
        (classified(), "compare --metric mcc", "MCC, which is no mean"),
        (classified(), "audit --metric bleu", "reference, which BLEU needs. Name it with --reference"),
        (classified(), "audit --metric chrf++", "takes no --metric"),
        (classified().iloc[1:], "audit --metric mcc --missing wrong", "a corpus metric has none"),
        (costed(), "audit --metric pass@2 --score-column cost", "needs each run to pass or fail"),
        (costed().assign(cost="free"), "audit --per solved", "row 2: 'free' in column 'cost' is no finite number"),
        (costed(12), "audit --per solved", "needs 10 items"),
        (lossy().assign(loglikelihood=lambda t: t.loglikelihood + 50), "audit --metric perplexity", "is positive"),
    ],
)
def test_what_cannot_be_computed_is_refused(cli, table, arguments, said):
    table.to_csv("s.csv", index=False)
    command, *options = arguments.split()
    assert said in " ".join(cli.error(command, "s.csv", *options).split())


@pytest.mark.parametrize("metric", ["f1", "macro-f1", "mcc", "accuracy"])
def test_predictions_that_are_mostly_no_labels_are_refused(metric):
    table = classified(classes=(0, 1))
    with pytest.raises(auditor.AuditorError, match=r"120 of the 120 predictions of b .* threshold them"):
        auditor.audit(table.assign(prediction=table.prediction + 0.25 * (table.model == "b")), metric=metric)
    with pytest.raises(auditor.AuditorError, match=r"such as 'class [01]'. Write the classes as the labels do"):
        auditor.audit(table.assign(prediction="class " + table.prediction.astype(str)), metric=metric)


def test_accuracy_is_a_plain_mean_of_predictions_against_labels(cli):
    table = classified()
    graded = table.assign(score=table.label == table.prediction)[["model", "item", "score"]]
    table.to_csv("t.csv", index=False)
    auditor.pull("t.csv", "b", metric="accuracy")
    assert auditor.audit("t.csv", metric="accuracy").pairs == auditor.audit("b").pairs == auditor.audit(graded).pairs
    assert scores(auditor.compare("t.csv", metric="accuracy")) == pytest.approx(scores(auditor.audit(graded)))
    assert "--metric accuracy" in cli.error("audit", "t.csv")
    graded.rename(columns={"score": "accuracy"}).to_csv("t.csv", index=False)
    assert "--score-column accuracy" in cli.error("audit", "t.csv", "--metric", "accuracy")


@pytest.mark.parametrize(("key", "metric"), [("label", "macro-f1"), ("y_true", "accuracy"), ("ref", "chrf")])
def test_changed_items_show_their_label_and_prediction(cli, key, metric):
    table = classified().rename(columns={"label": key, "prediction": "pred"})
    for model in "ab":
        table[table.model == model].drop(columns="model").to_csv(f"{model}.csv", index=False)
    cli.run("diff", "a.csv", "b.csv", "--metric", metric, "--changed", "changed.csv")
    changed, new = pd.read_csv("changed.csv"), table[table.model == "b"].set_index("item")
    assert len(changed) > 10
    assert (
        changed[["target", "new_answer"]].to_numpy().tolist()
        == new.loc[changed.item, [key, "pred"]].to_numpy().tolist()
    )


@pytest.mark.parametrize(("listed", "status"), [("pass@1,pass@5", 2), ("f1, mcc", 2), ("pass@1,5", 1)])
def test_a_list_of_metrics_is_refused_with_advice_that_works(cli, listed, status):
    (runs_table({"a": 5, "b": 5}) if "pass" in listed else classified(classes=(0, 1))).to_csv("s.csv", index=False)
    said, first = " ".join(cli.error("audit", "s.csv", "--metric", listed, status=status).split()), listed.split(",")[0]
    assert "one metric at a time" in said and f"--metric {first}." in said and f"--score-column {first}" not in said
    assert len(cli.scores("audit", "s.csv", "--metric", first)) > 1


def side_by_side(table, key="y_true"):
    wide = table.pivot(index=["item", "label"], columns="model", values="prediction")
    return wide.reset_index().rename(columns={"label": key})


@pytest.mark.parametrize("key", ["label", "y_true", "Gold Label", "expected", "correct_answer", "answer"])
@pytest.mark.parametrize("classes", [(0, 1), (1, 2, 3), ("cat", "dog", "eel")])
def test_a_key_beside_each_model_s_predictions_is_no_model(cli, key, classes):
    table = classified(classes=classes)
    side_by_side(table, key).to_csv("s.csv", index=False)
    assert "add --metric accuracy" in " ".join(cli.error("audit", "s.csv").split())
    right = (table.label == table.prediction).groupby(table.model).mean()
    assert cli.scores("audit", "s.csv", "--metric", "accuracy") == pytest.approx(right.to_dict())


@pytest.mark.parametrize("metric", ["accuracy", "f1", "macro-f1", "mcc"])
def test_a_column_of_predictions_for_each_model_is_scored_as_the_long_table_is(metric):
    table = classified(classes=(0, 1)).drop(index=[3, 130])
    long, wide = auditor.audit(table, metric=metric), side_by_side(table)
    # Two files that were joined end to end.
    Path("s.csv").write_text("".join(part.to_csv(index=False) for part in (wide[:50], wide[50:])))
    for target, options in (
        ("s.csv", {}),
        (wide.assign(text="a sentence"), {}),
        (wide.rename(columns={"y_true": "wanted"}), {"reference": "wanted"}),
        ({name: wide[name].to_numpy() for name in ("y_true", *"abc")}, {}),
    ):
        result = auditor.audit(target, metric=metric, **options)
        assert scores(result) == pytest.approx(scores(long))
        assert [pair.se for pair in result.pairs] == pytest.approx([pair.se for pair in long.pairs])
        assert "y_true" not in codes(result).get("rows_as_items", "")


def test_the_changed_items_of_a_wide_table_show_the_label_and_both_predictions():
    wide = side_by_side(classified())
    auditor.diff("a", "b", board=wide, metric="accuracy", changed="changed.csv")
    changed = pd.read_csv("changed.csv")
    found = changed[["target", "old_answer", "new_answer"]].to_numpy().tolist()
    assert found and found == wide.loc[changed.item, ["y_true", "a", "b"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda t: t.assign(b=t.b + 0.25), "in column 'b' are no item's label"),
        (lambda t: t.assign(gold=t.y_true), "even 'gold'. Leave that out with --exclude gold"),
        (lambda t: t.assign(has_image=t.y_true % 2), "--exclude has_image"),
        (lambda t: t.assign(**{m: (t[m] == t.y_true) * 1 for m in "abc"}), "replace --metric with --exclude y_true"),
        (lambda t: t.drop(columns="item"), "add --match row"),
    ],
)
def test_columns_that_hold_no_predictions_are_not_scored_as_such(cli, change, said):
    change(side_by_side(classified(classes=(0, 1, 2)))).to_csv("s.csv", index=False)
    assert said in " ".join(cli.error("audit", "s.csv", "--metric", "accuracy").split())


def recounted(change, table=None):
    """With another count of b's tokens."""
    table = lossy() if table is None else table
    return table.assign(tokens=table.tokens.mask(table.model == "b", change(table.tokens)))


@pytest.mark.parametrize("change", [lambda n: n * 7 // 4, lambda n: n * 9 // 10, lambda n: n + n.index % 2 * 6 - 3])
def test_perplexities_of_two_tokenisers_are_not_compared(change):
    table = recounted(change).drop(index=0)
    old, new = (own.drop(columns="model") for _, own in table.groupby("model"))
    with pytest.raises(auditor.InputError, match=r"the same 39 items .* two tokenisers.*bits-per-byte.*words"):
        auditor.pair(table, "b", "a", metric="perplexity", require="better")
    with pytest.raises(auditor.InputError, match="two tokenisers"):
        auditor.diff(old, new, metric="perplexity")
    for advised in ({"metric": "bits-per-byte"}, {"metric": "perplexity", "per": "bytes"}):
        assert list(scores(auditor.audit(table, **advised))) == ["a", "b"]
    third = pd.concat([table, lossy(seed=0).query("model == 'b'").assign(model="c")])
    assert list(scores(auditor.audit(third, metric="perplexity", models="a,c"))) == ["a", "c"]


def test_a_start_token_is_tolerated_unless_it_makes_the_lead():
    table = recounted(lambda n: n + 1)
    result, b = auditor.audit(table, metric="perplexity"), table[table.model == "b"]
    assert scores(result)["b"] == pytest.approx(CASES["perplexity"][1](b))
    assert f"{100 * 40 / (b.tokens.sum() - 40):.2g}%" in codes(result)["unlike_lengths"]
    assert not auditor.audit(lossy(), metric="perplexity").warnings
    twins = lossy().assign(loglikelihood=lambda t: np.tile(t.loglikelihood[:40], 2))
    with pytest.raises(auditor.InputError, match="only that puts b ahead"):
        auditor.pair(recounted(lambda n: n + 1, twins), "b", "a", metric="perplexity", require="better")


@pytest.mark.parametrize("metric", ["perplexity", "bits-per-byte"])
def test_a_mean_loss_is_not_taken_for_a_sum(cli, metric):
    table = lossy(100)
    means = table.loglikelihood / table.tokens
    for whose, column in (("a", means), ("b", means.where(table.model == "b", table.loglikelihood))):
        with pytest.raises(auditor.AuditorError, match=f"'loglikelihood' of {whose} does not grow with"):
            auditor.audit(table.assign(loglikelihood=column), metric=metric)
    table.assign(loglikelihood=means, tokens=512, bytes=2048).to_csv("windows.csv", index=False)
    said = cli.words("audit", "windows.csv", "--metric", metric)
    assert said.index("If it is a mean over each item's text") < said.index("is first")
    # Text that a model knows by heart has a tiny loss, but one that grows.
    assert not auditor.audit(table.assign(loglikelihood=table.loglikelihood / 100), metric=metric).warnings


def cheap_and_dear():
    table = costed(300)
    dear = table[table.model == "a"].assign(model="c", cost=lambda rows: rows.cost[::-1].to_numpy() * 12)
    return pd.concat([table.assign(cost=table.cost / 1000), dear]).reset_index(drop=True)


def figures_in(text):
    """Those with decimals, and how many they have."""
    found = re.findall(r"\d+\.\d+", text)
    return list(map(float, found)), {len(number.partition(".")[2]) for number in found}


def test_small_costs_keep_their_digits_beside_large_ones():
    table = cheap_and_dear()
    result = auditor.audit(table, per="solved")
    true = {model: CASES["ratio"][1](own) for model, own in table.groupby("model")}
    assert not result.warnings
    means = auditor.compare(table, score_column="cost", lower_is_better=True)
    for shown, wanted in ((result, true), (means, table.groupby("model").cost.mean())):
        for model in "abc":
            [row] = [line for line in shown.text("latex").splitlines() if f"& {model} &" in line]
            (score, low, high), decimals = figures_in(row)
            assert score == pytest.approx(wanted[model], rel=0.05) and low < score < high and len(decimals) == 1
    page = auditor.report(table, "r.html", per="solved").path
    for text in (result.text(), result.text(details=True), result.text("markdown"), Path(page).read_text()):
        assert f"{true['a']:.4f}" in text and f"+{true['b'] - true['a']:.4f}" in text
    gate = auditor.pair(table, "a", "b", per="solved", require="better").requirement
    figures, decimals = figures_in(gate.sentence)
    assert figures == pytest.approx([gate.gap, gate.low, gate.high], rel=0.02) and len(decimals) == 1


def test_a_score_has_the_decimals_of_an_interval_that_all_but_reaches_0():
    right = {"a": 1500, "b": 1000, "c": 1}
    result = auditor.audit({model: np.arange(3000) < n for model, n in right.items()})
    assert r"c & 0.03 & 0.01--0.19" in result.text("latex")


def test_a_total_among_costs_is_still_noticed():
    table = costed().assign(cost=lambda rows: rows.cost.mask(rows["item"] == 79, 5000))
    assert "The item '79' is on a far larger scale" in codes(auditor.audit(table, per="solved"))["odd_scores"]
