"""promptfoo and DeepEval, and the reader of long documents that they share."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import auditor
from auditor_adapters.containers import jsonfiles
from auditor_adapters.core.source import LocalFile
from auditor_adapters.support.errors import ContentError
from tests.boards import codes, said, write
from tests.harnesses import lines, means, ranked, right, stored
from tests.tools import deepeval, encoded, promptfoo, tau2

COLUMNS = {("big", "Short"): [1, 1, 1, 0], ("big", "Long"): [1, 0, 0, 0], ("small", "Short"): [1, 1, None, 0]}
PASSES = {"big (prompt=Short)": 0.75, "big (prompt=Long)": 0.25, "small": 0.5}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=8,
)


def pull(target=".", **options):
    return auditor.pull(target, "b", **options)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(content=JSON, chunk=st.integers(1, 9), indent=st.sampled_from([None, 1]), lost=st.integers(1, 30))
def test_a_document_reads_alike_in_chunks_of_any_size(monkeypatch, content, chunk, indent, lost):
    monkeypatch.setattr(jsonfiles, "CHUNK", chunk)
    text, file = json.dumps({"all": content, "rows": [content, 1e-07]}, indent=indent), LocalFile(Path("d.json"))
    file.path.write_text(text)
    assert jsonfiles.pruned(file, {"rows": repr}) == {"all": content, "rows": [repr(content), "1e-07"]}
    file.path.write_text(text[:-lost])
    with pytest.raises(ContentError, match=r"cut off|empty"):
        jsonfiles.pruned(file, {})


def test_promptfoo_ranks_a_provider_with_a_prompt_and_takes_repeats_as_runs():
    content = promptfoo(COLUMNS, repeat=2)
    write("out.json", encoded(content))
    write("out.jsonl", lines(content["results"]["results"]))
    write("out.csv", "Score,Score\n")
    pulled = pull(repeats="runs")
    assert (means(), len(stored()), stored().item.nunique()) == (PASSES, 12, 2)
    assert [check.agrees for check in pulled.checks] == [True] * 3
    assert not {"rerun", "unknown_files"} & set(codes(pulled))
    assert "1 of small. See out.json." in said(pulled, "scored_errors")
    pull("out.jsonl", metric="score")
    assert means()["small"] == 0.625
    pull("out.jsonl", metric="tone", cluster_column="topic")
    assert (means()["small"], set(stored().cluster)) == (0.25, {"0", "1"})


def test_promptfoos_older_and_bare_layouts():
    summary = promptfoo(COLUMNS)["results"]
    dropped = ("promptIdx", "testIdx", "testCase", "failureReason", "id")
    old = [{key: value for key, value in row.items() if key not in dropped} for row in summary["results"]]
    for content in (summary, summary["results"], {"results": {"version": 2, "results": old, "table": {"body": [1]}}}):
        write("out.json", encoded(content))
        assert "1 of small." in said(pull("out.json"), "scored_errors")
        assert means() == PASSES


def test_promptfoo_keeps_apart_what_only_looks_alike():
    content = promptfoo({("p", "x" * 50): [1, 0], ("q", "x" * 50): [0, 0]}, repeat=2)
    for row in content["results"]["results"]:
        row["provider"]["id"] = "p"
        row["testCase"]["assert"] = [{"type": "contains", "value": row["testIdx"]}]
    write("a.json", encoded(content))
    pull("a.json")
    assert (means(), stored().item.nunique()) == ({"p (column=1)": 0.5, "p (column=2)": 0}, 2)
    write("s/sums.json", encoded(promptfoo({("p", "x"): [1, 0]})))
    write("s/more.json", encoded(promptfoo({("q", "x"): [1, 1]})))
    write("s/words.json", encoded(promptfoo({("p", "x"): [0, 0]}, variable="w")))
    auditor.pull("s", "suites")
    assert means("suites") == {("p", "more"): 0.5, ("q", "more"): 1, ("p", "words"): 0}


def test_promptfoos_results_must_be_rows(cli):
    write("out.json", encoded({"evalId": "e", "results": {"prompts": [], "results": "none"}}))
    assert "out.json is not laid out like promptfoo's results" in cli.error("audit", "out.json")


def test_promptfoos_csv_is_answered_with_its_json(cli):
    write("out.csv", "q,[a] x,Status,Score,Grader Reason,[b] x,Status,Score,Grader Reason\n1,hi,PASS,1,,ho,FAIL,0,\n")
    assert "promptfoo eval -o results.json" in cli.error("audit", "out.csv")


def test_deepeval_joins_on_the_input_unless_the_cases_have_names():
    scores, files = [1, 0.75, 0.25, 0], {}
    for model, order in (("a", None), ("b", [3, 2, 1, 0])):
        files[model] = deepeval(model, scores, order)
        write(f"{model}.json", encoded(files[model] if order else {"testRunData": files[model]}))
    assert [check.agrees for check in pull().checks] == [True, True]
    assert stored().groupby("item").score.nunique().tolist() == [1] * 4
    for model, content in files.items():
        for case in content["testCases"]:
            case["name"] = case["input"].lower()
        write(f"{model}.json", encoded(content))
    pull()
    assert set(stored().item) == {f"say {i}" for i in range(4)}


@pytest.mark.parametrize(("lower", "first"), [(True, "old"), (False, "new")])
def test_a_deepeval_metrics_direction_follows_its_verdicts(lower, first):
    for folder, scores in (("old", [0.25, 0.25]), ("new", [0.75, 0.25])):
        write(f"{folder}/test_run_20260101_000000.json", encoded(deepeval(None, scores, lower=lower)))
    result = auditor.audit(".", metric="Bias")
    assert (ranked(result), result.models[0].model) == ({"old": 0.25, "new": 0.5}, first)


def test_deepevals_conversations_errors_and_other_metrics():
    content = deepeval("a", [1, 1])
    broken = {"name": "Tone", "success": False, "error": "timeout"}
    turns = [{"role": "user", "content": "hello"}]
    content["conversationalTestCases"] = [{"turns": turns, "success": False, "metricsData": [broken]}]
    write("a.json", encoded(content | {"testFailed": 1}))
    write("b.json", encoded(deepeval("b", [1, 0])))
    pulled = pull()
    assert means() == pytest.approx({"a": 2 / 3, "b": 0.5})
    assert "1 of a" in said(pulled, "scored_errors")
    assert "unlike_passing" not in codes(pulled)


def with_checks(tool, change, model="m"):
    """A run in which every test passes. `change` is made to the checks of each."""
    content = MAKERS[tool](model, [1] * 40)
    if tool == "deepeval":
        lists = [case["metricsData"] for case in content["testCases"]]
        extra = {"name": "Extra", "score": 1, "threshold": 0.5, "success": True}
    else:
        lists = [row["testCase"].setdefault("assert", []) for row in content["results"]["results"]]
        extra = {"type": "similar", "value": "x", "threshold": 0.5}
    for checks in lists:
        checks += {"none": [extra], "dropped": [], "eased": [extra | {"threshold": 0.1}]}[change]
    return encoded(content)


@pytest.mark.parametrize("change", ["dropped", "eased"])
@pytest.mark.parametrize(("tool", "metric"), [("deepeval", "Bias"), ("promptfoo", "tone")])
def test_a_gate_does_not_pass_on_other_checks(tool, metric, change):
    for name, own in (("a", "none"), ("b", "none"), ("c", change)):
        write(f"{name}.json", with_checks(tool, own, name))
    for gate in ({"fail_if": "worse"}, {"require": "not-worse", "margin": "15pt"}):
        result = auditor.diff("a.json", "c.json", **gate)
        assert (result.gate.status, result.gate.passed, result.differences[0].setting) == ("undecided", False, "checks")
    assert auditor.diff("a.json", "c.json", metric=metric, fail_if="worse").gate.passed
    pull()
    assert [auditor.diff("a", new, board="b", fail_if="worse").gate.passed for new in "bc"] == [True, False]


@pytest.mark.parametrize("tool", ["promptfoo", "deepeval"])
def test_many_errors_open_the_page_reach_the_site_and_can_be_left_out(cli, tool):
    write("runs/a.json", encoded(MAKERS[tool]("alpha", [1] * 45 + [0] * 5)))
    content = MAKERS[tool]("beta", [0] * 20 + [1] * 30)
    for case in content.get("testCases", [])[:20]:
        case["metricsData"][0]["error"] = "private words"
    for row in content.get("results", {}).get("results", []):
        if not row["success"]:
            row.update(failureReason=2, error="private words")
    write("runs/b.json", encoded(content))
    page = cli.words("audit", "runs")
    assert page.index("Errors may decide") < page.index("20 of beta. See b.json.") < page.index("beta !")
    advice = page.partition("items out, add ")[2].partition(". ")[0].split()
    page = cli.words("audit", "runs", *advice)
    assert "Errors may decide" not in page
    assert ranked(auditor.audit("runs", value="error=", missing="common")) == pytest.approx(
        {"alpha": 0.8333, "beta": 1}
    )
    cli("site", "runs", "-o", "site")
    assert all("errors may decide it" in Path("site", name).read_text() for name in ("index.html", "runs.svg"))
    assert not any("private words" in path.read_text() for path in Path("site").iterdir())


def test_undated_reruns_are_named_once_and_never_called_newest(cli):
    rows = promptfoo(COLUMNS)["results"]["results"]
    write("before.jsonl", lines(rows))
    write("after.jsonl", lines([row | {"success": not row["success"]} for row in rows]))
    pulled = pull()
    assert codes(pulled).count("rerun") == 1
    assert "no date, so the name that sorts last is used: before.jsonl, and not after.jsonl" in said(pulled, "rerun")
    assert "--repeats" not in cli.error("diff", "before.jsonl", "after.jsonl", "--repeats", "runs")


def test_two_runs_of_one_model_are_sent_to_diff(cli):
    for day in (1, 2):
        write(f"test_run_2026010{day}_000000.json", encoded(deepeval("m", [1, day - 1])))
    error = cli.error("audit", ".")
    assert "not test_run_20260101_000000.json. To compare two runs, use `auditor diff" in error


MAKERS = {
    "promptfoo": lambda model, passes: promptfoo({(model, "x"): list(map(int, passes))}),
    "deepeval": deepeval,
    "tau2": lambda model, passes: tau2(model, [[x] for x in passes]),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_two_files_are_a_diff_with_texts_and_a_damaged_one_is_named(cli, make):
    write("old.json", encoded(make("m", right(19, 20))))
    write("new.json", whole := encoded(make("m", right(4, 20))))
    assert "-75" in cli.words("diff", "old.json", "new.json").replace("−", "-")
    write("new.json", encoded(make("n", right(4, 20))))
    cli("label", "old.json", "new.json", "--n", 10, "-o", "sheet.csv")
    assert any(text in Path("sheet.csv").read_text() for text in ("q: ", "Say ", "a seat"))
    write("new.json", whole[:-200])
    assert "new.json is cut off" in cli.error("audit", "old.json", "new.json")
    write("new.json", whole + whole)
    assert "new.json goes on after" in cli.error("audit", "old.json", "new.json")
