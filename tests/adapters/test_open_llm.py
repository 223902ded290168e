"""Both Open LLM Leaderboards, pulled with the real client from a server on loopback."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import auditor
from auditor_adapters.sources.oll_v2 import BBH_CHOICES
from tests.boards import codes, said, shared
from tests.harnesses import LATER, TIME, lines, means, parquet, right, samples, stored
from tests.leaderboards import ARC, EARLY, details, serve_arc, v1_file, v1_repo, v1_table

TOKEN = "hf_notarealtoken"


@pytest.fixture
def v1(servers):
    return serve_arc(servers)


def pull_arc(**options):
    return auditor.pull("oll-v1", "b", benchmark="arc", best=3, **options)


def test_v1_in_each_schema_generation(v1, cli):
    printed = cli.run("pull", "oll-v1", "--benchmark", "arc", "--best", 3, "--as", "b")
    assert means() == pytest.approx({"o/a": 700 / 1172, "o/b": 600 / 1172, "c": 500 / 1172})
    assert "The items give 3 of 3 published scores." in printed.stdout
    assert "Downloading" in printed.stderr
    result = auditor.audit("b")
    assert (result.warnings, result.source.partial, result.pairs[0].only_a) == ((), False, 100)
    assert all(len(origin.revision) == 40 and origin.metric == "acc_norm" for origin in result.source.origins)
    assert len(v1.downloads()) == 4
    assert not any("/resolve/main/" in request.path or "worst" in request.path for request in v1.seen)


def test_a_dry_run_gives_files_and_bytes_and_fetches_none(v1, cli):
    planned = cli.json("pull", "oll-v1", "--benchmark", "arc", "--models", "o/b,c", "--dry-run")
    size = sum(len(v1.hub[v1_repo(model)][v1_file(ARC)]) for model in ("o/b", "c"))
    assert (len(planned["files"]), planned["bytes"], planned["bytes_to_fetch"]) == (2, size, size)
    assert [path for path in v1.downloads() if "contents" not in path] == []
    assert "2 files" in cli("pull", "oll-v1", "--benchmark", "arc", "--models", "o/b,c", "--dry-run")
    pull_arc()
    assert auditor.pull("oll-v1", benchmark="arc", best=3, dry_run=True).bytes_to_fetch == 0


def test_an_unchanged_board_downloads_nothing(v1):
    pull_arc()
    v1.mend()
    assert not pull_arc().changed
    assert v1.downloads() == []


@pytest.mark.parametrize("fault", [500, "cut"])
def test_a_pull_goes_on_from_the_files_it_has(v1, fault):
    v1.fail("^/content/.*o__b", fault)
    first = pull_arc()
    assert (first.board.partial, means().keys()) == (True, {"o/a", "c"})
    assert "could not be fetched whole" in said(first, "unavailable")
    v1.mend()
    assert (pull_arc().board.partial, len(means()), len(v1.downloads())) == (False, 3, 1)


@pytest.mark.parametrize("fault", [429, 503])
@pytest.mark.parametrize("place", [r"^/api/.*o__b$", "/tree/", "/resolve/.*o__b|o__b/resolve/"])
def test_a_passing_fault_is_tried_again(v1, place, fault):
    v1.fail(place, fault, times=2)
    assert (pull_arc().board.partial, len(means())) == (False, 3)


def test_a_body_that_is_cut_off_once(v1):
    v1.fail("^/content/.*o__b", "cut", times=1, method="GET")
    assert (pull_arc().board.partial, means()["o/b"]) == (False, pytest.approx(600 / 1172))


@pytest.mark.parametrize("token", [None, TOKEN])
def test_a_missing_repository_is_named_with_its_page(v1, token, monkeypatch):
    if token:
        monkeypatch.setenv("HF_TOKEN", token)
    del v1.hub[v1_repo("c")]
    pulled = pull_arc()
    assert (pulled.board.partial, pulled.board.models) == (True, 2)
    assert f"{v1.hub_url}/datasets/{v1_repo('c')}" in said(pulled, "unavailable")


def test_a_corrupt_file_leaves_its_model_out(v1):
    v1.hub[v1_repo("c")][v1_file(ARC)] = b"PAR1 cut"
    pulled = pull_arc()
    assert (pulled.board.partial, pulled.board.models) == (True, 2)
    assert "cut off or damaged" in said(pulled, "unavailable")


def test_a_listing_leads_nowhere_outside_the_cache(v1, tmp_path):
    v1.hub[v1_repo("c")] = {f"../../../../../{v1_file(ARC)}": details(right(500, 1172))}
    assert "leads outside" in said(pull_arc(), "unavailable")
    assert not any("details_c" in path for path in v1.downloads())


def test_the_run_that_the_table_shows_is_found_among_smoke_tests_and_precisions(servers):
    v1_table(
        servers,
        [
            {"fullname": "m", "ARC": 100 * 700 / 1172},
            {"fullname": "m", "Precision": "4bit", "ARC": 100 * 650 / 1172},
            {"fullname": "cheat", "ARC": 99.0, "Model": "<a>cheat</a> has been flagged! <a>See discussion</a>"},
            {"fullname": "unscored", "ARC": None},
        ],
    )
    runs = {EARLY: right(700, 1172), TIME: right(650, 1172), LATER: right(6, 10)}
    servers.hub[v1_repo("m")] = {v1_file(ARC, time): details(scores) for time, scores in runs.items()}
    pulled = pull_arc()
    assert means() == pytest.approx({"m (float16)": 700 / 1172, "m (4bit)": 650 / 1172})
    assert codes(pulled) == ["flagged_models"]
    auditor.pull("oll-v1", "one", benchmark="arc", best=1)
    assert list(means("one")) == ["m (float16)"]


def test_exclude_comes_before_best_and_fetches_nothing(v1):
    auditor.pull("oll-v1", "b", benchmark="arc,gsm8k", best=2, exclude="o/a,gsm8k")
    assert means().keys() == {"o/b", "c"}
    assert not any("o__a" in request.path or "gsm8k" in request.path for request in v1.seen)


def test_results_files_point_to_the_right_run_before_any_download(servers):
    v1_table(servers, [{"fullname": "m", "ARC": 100 * 700 / 1172}])
    servers.hub[v1_repo("m")] = {}
    for time, solved in ((TIME, 700), (LATER, 650)):
        results = json.dumps({"results": {ARC: {"acc": 0.1, "acc_norm": solved / 1172}}}).encode()
        servers.hub[v1_repo("m")] |= {v1_file(ARC, time): details(right(solved, 1172)), f"results_{time}.json": results}
    pull_arc()
    assert not any(v1_file(ARC, LATER) in path for path in servers.downloads())


def test_v1_mmlu_is_a_mean_of_subjects_from_several_runs_and_truthfulqa_a_fraction(servers):
    v1_table(servers, [{"fullname": model, "MMLU": 75.0, "TruthfulQA": 25.0} for model in "ab"])
    for model in "ab":
        servers.hub[v1_repo(model)] = {
            v1_file("harness|hendrycksTest-law|5"): details(right(20, 40), metric="acc", task="law"),
            v1_file("harness|hendrycksTest-art|5", LATER): details(right(20, 20), metric="acc", task="art"),
            v1_file("harness|truthfulqa:mc|0"): details([0.25] * 817, metric="mc2"),
        }
    pulled = auditor.pull("oll-v1", "b", benchmark="mmlu,truthfulqa", models="*")
    assert {m.benchmark: m.score for m in auditor.audit("b").models} == {
        "overall": 0.5,
        "mmlu": 0.75,
        "truthfulqa": 0.25,
    }
    assert all(check.agrees for check in pulled.checks)
    assert "60 of the 14,042 items" in said(pulled, "incomplete_run")


def test_choosing_on_a_board(v1, cli):
    assert "--best K or --models" in cli.error("pull", "oll-v1", "--as", "b")
    assert "Did you mean 'hellaswag'" in cli.error(
        "pull", "oll-v1", "--as", "b", "--best", 2, "--benchmark", "helaswag"
    )
    assert "Did you mean 'o/worst'" in cli.error(
        "pull", "oll-v1", "--as", "b", "--benchmark", "arc", "--models", "wrost"
    )
    assert "pulled first" in cli.error("audit", "oll-v1")


def test_the_hubs_environment_variables(v1, monkeypatch, tmp_path):
    def run(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        command = [sys.executable, "-m", "auditor", "pull", "oll-v1", "--benchmark", "arc", "--best", "2", "--as", "b"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert "HF_HUB_OFFLINE is set" in run(HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path / "home")).stderr
    assert v1.seen == []
    online = run(HF_HUB_OFFLINE="0", HF_TOKEN=TOKEN)
    assert "Stored b@1" in online.stdout
    assert {
        (request.host, request.token) for request in v1.seen if "/datasets/" in request.path or request.host != "hub"
    } == {("hub", f"Bearer {TOKEN}"), ("other", None)}
    assert list((tmp_path / "home" / "hub").glob("datasets--*"))
    assert TOKEN not in online.stdout + online.stderr
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    v1.mend()
    assert "Nothing has changed" in run(HF_HUB_OFFLINE="1").stdout
    assert v1.seen == []


def v2_board(servers, rows, tasks):
    """`tasks` maps a model to the rows of each of its tasks."""
    table = [{"fullname": model, "Precision": "bfloat16"} | row for model, row in rows.items()]
    servers.hub["open-llm-leaderboard/contents"] = {"data/train-00000-of-00001.parquet": parquet(table)}
    for model, own in tasks.items():
        name = model.replace("/", "__")
        files = {f"{name}/samples_leaderboard_{task}_{TIME}.json": lines(rows) for task, rows in own.items()}
        servers.hub[f"open-llm-leaderboard/{name}-details"] = files | {f"{name}/results_{TIME}.json": b"{}"}


def test_the_bbh_worked_case(servers, cli):
    solved = [157, 83, 48, 85, 114, 22, 121, 59, 36, 86, 69, 125, 66, 29, 32, 53, 69, 96, 125, 71, 39, 42, 85, 135]
    sizes = {"causal_judgement": 187, "penguins_in_a_table": 146, "snarks": 178}
    subtasks = sorted(" ".join(BBH_CHOICES.values()).split())
    tasks = {
        f"bbh_{s}": samples(s, acc_norm=right(n, sizes.get(s, 250))) for s, n in zip(subtasks, solved, strict=True)
    }
    models = "EleutherAI/pythia-2.8b", "o/twin"
    v2_board(servers, dict.fromkeys(models, {"BBH Raw": 0.322409, "BBH": 5.077786}), dict.fromkeys(models, tasks))  # noqa: RUF024
    pulled = auditor.pull("oll-v2", "b", benchmark="bbh", best=2)
    assert ([check.agrees for check in pulled.checks], pulled.warnings) == ([True] * 4, ())
    model = auditor.audit("b").models[0]
    assert (model.n, round(model.score, 6), round(100 * model.displayed_score, 6)) == (5761, 0.322409, 5.077786)
    assert round(auditor.audit("b", average="micro").models[0].score, 6) == 0.320604
    assert re.search(r"32\.2\d? 5\.(1|08)", cli.words("audit", "b"))


def test_ifeval_and_gpqa_fold_their_weights_into_the_items(servers):
    instructions = [[i < 84, i < 149] for i in range(293)] + [[False]] * 248
    ifeval = samples(
        "ifeval",
        prompt_level_strict_acc=[all(own) for own in instructions],
        inst_level_strict_acc=instructions,
        prompt_level_loose_acc=[True] * 541,
    )
    gpqa = {
        f"gpqa_{name}": samples(
            name, [{"Record ID": f"r{i}", "options": name} for i in range(size)], acc_norm=right(150, size)
        )
        for name, size in (("diamond", 198), ("main", 448), ("extended", 546))
    }
    shown = {
        "IFEval Raw": 0.217322,
        "IFEval": 21.7322,
        "GPQA Raw": 450 / 1192,
        "GPQA": 100 * (450 / 1192 - 0.25) / 0.75,
    }
    v2_board(servers, dict.fromkeys("ab", shown), dict.fromkeys("ab", {"ifeval": ifeval} | gpqa))
    pulled = auditor.pull("oll-v2", "b", benchmark="ifeval,gpqa", best=2)
    assert [check.agrees for check in pulled.checks] == [True] * 8
    result = auditor.audit("b")
    found = {m.benchmark: (m.n, round(m.score, 6)) for m in result.models}
    overall = round((shown["IFEval"] + shown["GPQA"]) / 200, 6)
    assert found == {"ifeval": (541, 0.217322), "gpqa": (546, round(450 / 1192, 6)), "overall": (1087, overall)}
    assert all(part.in_points for part in result.benchmarks)
    assert stored().query("benchmark == 'gpqa'").score.max() == pytest.approx(3 * 546 / 1192)


def mmlu_pro(solved):
    return {"mmlu_pro": samples("p", [{"q": i, "category": f"s{i % 5}"} for i in range(100)], acc=right(solved, 100))}


def test_a_shown_score_is_reconciled_after_scaling(servers):
    rows = {"a": {"MMLU-PRO Raw": 0.55, "MMLU-PRO": 50.0}, "b": {"MMLU-PRO Raw": 0.55, "MMLU-PRO": 52.0}}
    v2_board(servers, rows, dict.fromkeys(rows, mmlu_pro(55)))
    pulled = auditor.pull("oll-v2", "b", benchmark="mmlu-pro", best=2)
    assert said(pulled, "score_mismatch").startswith("b on mmlu-pro/displayed: the items give 50, but 52 was published")
    assert codes(pulled).count("score_mismatch") == 1
    assert stored().cluster.nunique() == 5


@pytest.mark.parametrize("token", [None, TOKEN])
def test_a_gated_repository_is_named_and_not_asked_again(servers, token, monkeypatch, cli):
    if token:
        monkeypatch.setenv("HF_TOKEN", token)
    rows = {model: {"MMLU-PRO Raw": 0.55, "MMLU-PRO": 50.0} for model in ("o/a", "o/b", "o/c")}
    v2_board(servers, rows, dict.fromkeys(rows, mmlu_pro(55)))
    servers.gated["open-llm-leaderboard/o__b-details"] = "another token"
    pulled = auditor.pull("oll-v2", "b", benchmark="mmlu-pro", best=3)
    assert (pulled.board.partial, means().keys()) == (True, {"o/a", "o/c"})
    assert f"accept its terms at {servers.hub_url}/datasets/open-llm-leaderboard/o__b-details" in said(
        pulled, "unavailable"
    )
    assert sum("o__b-details/resolve" in request.path for request in servers.seen) == 1
    assert "partial" in cli("audit", "b").split("\n\n")[0]
    assert "is gated" in cli.error("pull", "oll-v2", "--benchmark", "mmlu-pro", "--models", "o/b", "--as", "none")


def test_v2s_column_of_flags_is_the_right_way_round(servers):
    rows = {model: {"MMLU-PRO Raw": 0.55, "MMLU-PRO": 50.0, "Flagged": model == "a"} for model in "abc"}
    v2_board(servers, rows, dict.fromkeys(rows, mmlu_pro(55)))
    assert "flagged: a." in said(auditor.pull("oll-v2", "b", benchmark="mmlu-pro", best=2), "flagged_models")
    assert means().keys() == {"b", "c"}


def test_best_on_the_real_table(servers):
    table = pd.read_csv(shared("samples/oll-v2-contents/open_llm_official.csv"))
    servers.hub["open-llm-leaderboard/contents"] = {"data/train-00000-of-00001.parquet": table.to_parquet()}
    planned = auditor.pull("oll-v2", best=5, dry_run=True)
    best = table.nlargest(5, "Average ⬆️")
    assert [warning.message.split()[0] for warning in planned.warnings] == list(best.fullname)
    for warning, link in zip(planned.warnings, best.Model, strict=True):
        assert warning.message.split()[-1].removeprefix(servers.hub_url) in link
    assert not Path(auditor.boards().db).exists()


def test_no_other_run_stands_in_for_a_missing_one(servers):
    rows = [{"fullname": "m", "ARC": 59.73}, {"fullname": "m", "Precision": "4bit", "ARC": 50.0}]
    v1_table(servers, [*rows, {"fullname": "smoke", "ARC": 51.19}])
    servers.hub[v1_repo("m")] = {v1_file(ARC): details(right(700, 1172)), v1_file(ARC, LATER): b"PAR1 cut"}
    servers.hub[v1_repo("smoke")] = {v1_file(ARC): details(right(9, 10))}
    pulled = pull_arc()
    assert (list(means()), pulled.board.partial, codes(pulled)) == (["m (float16)"], True, ["unavailable"] * 2)


def test_no_other_run_stands_in_where_the_table_has_no_score(servers):
    rows = [{"fullname": "m", "ARC": 59.73}, {"fullname": "m", "Precision": "4bit", "ARC": None}]
    v1_table(servers, [*rows, {"fullname": "smoke", "ARC": None}, {"fullname": "whole", "ARC": None}])
    for model, scores in (("m", right(700, 1172)), ("smoke", right(9, 10)), ("whole", right(586, 1172))):
        servers.hub[v1_repo(model)] = {v1_file(ARC): details(scores)}
    pulled = auditor.pull("oll-v1", "b", benchmark="arc", models="*")
    assert means() == pytest.approx({"m (float16)": 700 / 1172, "whole": 0.5})
    assert codes(pulled) == ["unavailable"] * 2


def test_a_smoke_test_is_known_by_the_size_of_its_files_whatever_its_score(servers):
    v1_table(servers, [{"fullname": "m", "ARC": 50.0, "MMLU": 40.0}, {"fullname": "whole", "ARC": 50.0, "MMLU": 50.0}])
    subjects = [v1_file(f"harness|hendrycksTest-{subject}|5") for subject in ("law", "art")]
    servers.hub[v1_repo("m")] = {v1_file(ARC): details(right(5, 10))}
    servers.hub[v1_repo("m")] |= dict.fromkeys(subjects, details(right(9, 10), metric="acc"))
    servers.hub[v1_repo("whole")] = {v1_file(ARC): details(right(586, 1172))}
    pulled = auditor.pull("oll-v1", "b", benchmark="arc,mmlu", models="*")
    assert means() == {"whole": 0.5}
    assert said(pulled, "unavailable").count("only smoke tests") == 2
