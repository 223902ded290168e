import csv
import gc
import inspect
import io
import json
import re
import subprocess
import sys
from dataclasses import FrozenInstanceError
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import auditor
from auditor.cli import help
from auditor.cli.commands import main
from tests import interface
from tests.boards import examples, random_board, table, wins, write

FORMATS = ["table", "json", "csv", "markdown"]
PAIR_KEYS = """benchmark a b n gap se ci_low ci_high only_a only_b rho p_value p_adjusted mde fixed_n_star fixed_q
fixed_q_low fixed_q_high multiplicity_n_star multiplicity_q icc design_effect cluster_n_star cluster_q cluster_p_value
clusters_needed log_e anytime_n_star anytime_q anytime_low anytime_high reversed equivalent verdict"""


def test_the_json_keys_that_scripts_rely_on(cli):
    audit = cli.json("audit", "mmlu-pro")
    assert audit == auditor.audit("mmlu-pro").to_dict()
    assert audit["schema"] == 1
    assert audit.keys() >= {"source", "settings", "summary", "models", "pairs", "warnings"}
    assert audit["pairs"][0].keys() >= set(PAIR_KEYS.split())
    model_keys = {"benchmark", "model", "rank", "score", "n", "ci_low", "ci_high", "rank_low", "rank_high"}
    assert audit["models"][0].keys() >= model_keys
    assert audit["summary"]["unresolved"] == {"fixed": 3, "multiplicity": 3, "cluster": 8, "anytime": 3, "runs": None}
    assert audit["summary"]["mde"] == sorted(pair["mde"] for pair in audit["pairs"])[4]
    assert (audit["summary"]["pairs"], audit["summary"]["contenders"]) == (9, ["gemini-1.5-pro-002"])
    assert audit["warnings"][0].keys() == {"code", "message"}


def test_the_public_names():
    assert set(auditor.__all__) >= {
        *("audit", "pair", "plan", "pull", "boards", "export"),
        *("Audit", "PairAudit", "Plan", "Pull", "Boards", "Export", "ModelResult", "PairResult"),
        *("AuditorError", "InputError", "OptionError", "StoreError"),
    }
    assert all(getattr(auditor, name).__doc__ for name in auditor.__all__)


@pytest.mark.parametrize("command", main.commands)
def test_keywords_are_the_options_names_with_their_defaults(command):
    function = getattr(auditor, {"alignment": "judge_alignment"}.get(command, command))
    flags = {option.name: option for option in main.commands[command].params}
    keywords = {name for name, _, _ in interface.arguments(function)}
    assert flags.keys() - {"output_format", "details", "rows", "yes", "quiet"} == keywords - {"progress"}
    for name, parameter in inspect.signature(function).parameters.items():
        if name in flags and isinstance(parameter.default, int | float | str) and not flags[name].is_flag:
            assert flags[name].default == parameter.default, name


def test_help_shows_every_keyword():
    assert inspect.signature(auditor.audit).parameters["alpha"].default == 0.05
    said = " ".join(auditor.audit.__doc__.split())
    for option in main.commands["audit"].params:
        if option.name not in ("target", "output_format", "details", "rows"):
            assert re.search(
                rf"\b{option.name}( \(.*?\))?: {re.escape(option.help.removesuffix(' Repeatable.'))}", said
            )


def test_a_small_audit_from_python_starts_no_thread_and_leaves_the_collector_alone(monkeypatch):
    board, threshold = write("s.csv", random_board(1)), gc.get_threshold()
    monkeypatch.setattr("threading.Thread.start", lambda thread: pytest.fail(f"{thread} was started"))
    assert len(auditor.audit(board).pairs) == 4
    assert gc.get_threshold() == threshold


def test_an_unknown_keyword_is_refused():
    with pytest.raises(auditor.OptionError, match="Did you mean 'alpha'"):
        auditor.audit("mmlu-pro", alpah=0.1)


def test_results_are_frozen():
    result = auditor.audit("mmlu-pro")
    for part, name in ((result, "pairs"), (result.pairs[0], "gap"), (result.summary.unresolved, "fixed")):
        with pytest.raises(FrozenInstanceError):
            setattr(part, name, 0)


def test_csv_and_the_frame_hold_the_pairs(cli):
    result = cli.run("audit", "mmlu-pro", "--format", "csv")
    with pytest.warns(auditor.AuditorWarning, match="only the top 10 of 29 models"):
        frame = auditor.audit("mmlu-pro").to_frame()
    assert list(frame) == list(cli.json("audit", "mmlu-pro")["pairs"][0])
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(result.stdout), dtype=dict(frame.dtypes)), frame)
    assert "lacks 1,681 items" in result.stderr


@pytest.mark.parametrize(
    ("pairs", "ranks"), [("adjacent", "12 23 34"), ("leader", "12 13 14"), ("all", "12 13 14 23 24 34")]
)
def test_which_pairs_are_shown(pairs, ranks):
    result = auditor.audit("mmlu-pro", top=4, pairs=pairs)
    assert [f"{pair.rank_a}{pair.rank_b}" for pair in result.pairs] == ranks.split()
    assert len(result.models) == 4


def test_a_pair_has_the_audits_figures_in_either_order():
    expected = auditor.audit("mmlu-pro").pairs[5]
    assert auditor.pair("mmlu-pro", expected.a, expected.b).pairs == (expected,)
    result = auditor.pair("mmlu-pro", expected.b, expected.a)
    assert result.pairs == (expected,)
    assert sum(part.n * part.gap for part in result.clusters) == pytest.approx(2006 - 1699)


def test_pair_says_what_would_settle_it(cli):
    page = cli.words("pair", "mmlu-pro", "jamba-1.5-large", "Meta-Llama-3-70B")
    assert "Meta-Llama-3-70B leads jamba-1.5-large by 2.6 points" in page
    assert "it needs about 98 subjects, not 14. - No number of further items in the same 14 subjects" in page
    assert re.search(r"As a single test: resolved \(p = \S+, N\* about 3,700, q = 3.25\)", page)
    page = cli.words("pair", write("s.csv", wins(296, 250, 10042)), "A", "B")
    assert "The lead is narrow" in page
    assert "If the gap is as observed, it needs about 20,000 items to be real." in page
    assert "unresolved, although it is significant (p = 0.049)" in page


def test_a_q_just_under_one_is_not_shown_as_one(cli):
    board = wins(41, 20, 83)
    assert 0.995 < auditor.audit(board, power=0.804).pairs[0].fixed_q < 1
    assert "0.99 unresolved" in cli.words("audit", write("s.csv", board), "--power", 0.804, "--details")


def test_mistyped_names_get_the_nearest(cli):
    auditor.pull(random_board(1, benchmark="gsm8k"), "nightly")
    write("scores.csv", random_board(1))
    assert "Did you mean 'mmlu-pro'?" in cli.error("audit", "mmlu_pro")
    assert "Did you mean 'nightly'?" in cli.error("audit", "nihgtly")
    assert "Did you mean 'scores.csv'?" in cli.error("audit", "score.csv")
    assert "Did you mean 'gsm8k'?" in cli.error("audit", "nightly", "--benchmark", "GSM8K")
    assert "Did you mean 'jamba-1.5-large'?" in cli.error("pair", "mmlu-pro", "jamba-1.5-lrage", "Qwen1.5-110B")
    assert "Did you mean 'Qwen1.5-110B'" in cli.error("audit", "mmlu-pro", "--models", "qwen1.5-11b")
    assert "Did you mean 'm1'" in cli.error("audit", "nightly", "--rename", "M1=x")


@pytest.mark.parametrize(
    "option",
    ["--alpha 5", "--alpha nan", "--power 0.2", "--top -1", "--top 1", "--min-gap 0", "--range 5 1", "--lenses all",
     "--rename x", "--chance 25", "--seed -1"],
)  # fmt: skip
def test_a_bad_option_is_wrong_usage(cli, option):
    assert option.split()[0] in cli.error("audit", "mmlu-pro", *option.split(), status=2)


rows = st.sampled_from([[0] * 16, [1] * 16, [0, 1] * 8, [0.3] * 16, [0.1, 0.7] * 8, [-3, 900] * 8, [1] + [None] * 15])


@examples(6)
@given(
    st.lists(rows, min_size=2, max_size=4),
    st.sampled_from([None, range(16), [0] * 15 + [1], [0, 1, 2, 3] * 4]),
    st.sampled_from(["micro", "macro"]),
    st.integers(1, 2),
)
def test_degenerate_boards_give_no_nan_and_no_crash(cli, scores, clusters, average, benchmarks):
    board = table({f"m{i}": row for i, row in enumerate(scores)}, clusters)
    write("s.csv", pd.concat([board.assign(benchmark=name) for name in "xy"[:benchmarks]]))
    options = "--average", average, "--min-gap", 0.05
    # Beside 0/1 scores, others have to be declared.
    if 0 < sum(row[0] in (0, 1) for row in scores) < len(scores):
        options += ("--range", -3, 900)
    assert cli.json("audit", "s.csv", "--pairs", "all", *options)["pairs"]
    for command in (["audit", "s.csv"], ["pair", "s.csv", "m0", "m1"]):
        assert not re.search(r"\b(nan|None|inf)\b", cli(*command, *options))


@pytest.mark.parametrize("output", FORMATS)
def test_every_command_has_every_format(cli, output):
    assert re.search("3,700|3705", cli("pair", "mmlu-pro", "Meta-Llama-3-70B", "jamba-1.5-large", "--format", output))
    assert re.search("1,?028", cli("plan", "--p-a", 0.65, "--p-b", 0.6, "--rho", 0.3, "--format", output))
    assert "mine" in cli("pull", write("s.csv", random_board(1)), "--as", "mine", "--format", output)
    assert "mine" in cli("boards", "--format", output)


def test_strangers_names_stay_text(cli):
    names = ["=SUM(A1)", "\x1b[31mred\nline", "<b>|[x](y)*", "o'); drop table scores; --"]
    write("s.csv", table({name: [1] * (20 - i) + [0] * i for i, name in enumerate(names)}))
    cli("pull", "s.csv", "--as", "b")
    assert [model["model"] for model in cli.json("audit", "b")["models"]] == names
    assert r"\x1b[31mred\nline" in cli("audit", "b")
    assert r"\<b\>\|\[x\](y)\*" in cli("audit", "b", "--format", "markdown")
    cells = [row["a"] for row in csv.DictReader(io.StringIO(cli("audit", "b", "--format", "csv")))]
    assert cells[:2] == ["'=SUM(A1)", r"\x1b[31mred\nline"]


def test_long_and_wide_names_fit_the_terminal(cli):
    from rich.cells import cell_len

    names = ["x" * 150 + "-7b", "x" * 150 + "-13b", "模型" * 40]
    page = cli("audit", write("s.csv", table({name: [1] * (20 - i) + [0] * i for i, name in enumerate(names)})))
    assert max(map(cell_len, page.split("\n\n")[2].splitlines())) <= 80
    assert "..13b" in page


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"duckdb", "numpy", "scipy"}), (["audit", "s.csv"], {"pandas", "scipy.stats", "pyarrow"})],
)
def test_the_program_imports_only_what_it_needs(arguments, unwanted):
    write("s.csv", random_board(1))
    program = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("auditor"), *arguments]
    imported = {
        line.split()[-1]
        for line in subprocess.run(program, capture_output=True, text=True, check=True).stderr.splitlines()
    }
    assert "click" in imported
    assert not imported & unwanted


def test_numpy_numbers_are_options_and_other_types_are_refused():
    result = auditor.audit("mmlu-pro", top=np.int64(3), alpha=np.float32(0.25))
    assert json.loads(json.dumps(result.to_dict()))["settings"]["top"] == 3
    for wrong in ({"range": 5}, {"lower_is_better": "false"}, {"top": 2.5}):
        with pytest.raises(auditor.OptionError):
            auditor.audit("mmlu-pro", **wrong)


def test_the_answer_says_when_a_resolved_gap_refutes_the_ranking(cli):
    write("s.csv", table({"A": [1] * 300 + [0] * 50, "B": [None] * 300 + [1] * 50 + [0] * 50}))
    assert "A is first by its score, but B leads it by 100.0 points" in cli.words("audit", "s.csv")
    assert "The one gap is resolved. But 1 goes against the ranking" in cli.words("audit", "s.csv", "--details")
    assert "to say that B is ahead" in cli.words("pair", "s.csv", "A", "B")


def test_overall_says_which_lenses_it_lacks(cli):
    write("s.csv", pd.concat([wins(50, 0, 100, benchmark=name) for name in "xy"]))
    assert "not for clusters or repeated looks" in cli.words("audit", "s.csv", "--details")
    assert "not for clusters or repeated looks" in cli.words("pair", "s.csv", "A", "B", "--details")
    assert "real on these benchmarks" in cli.words("pair", "s.csv", "A", "B")


def test_a_gap_too_small_for_the_anytime_test_has_no_size(cli):
    rows = "".join(f"A,{i},{0.70002 if i % 2 else 0.30002}\nB,{i},0.5\n" for i in range(100))
    source = write("s.csv", "model,item,score\n" + rows)
    [pair] = cli.json("pair", source, "A", "B")["pairs"]
    assert (pair["anytime_n_star"], pair["anytime_q"]) == (None, 0)
    assert "A leads B by under 0.1 points" in cli.words("pair", source, "A", "B")


@pytest.mark.parametrize("name", main.commands)
def test_help_lists_every_flag_and_choice_once_with_the_common_ones_first(cli, name):
    page = cli(name, "--help").partition("\nOptions:\n")[2]
    listed = re.findall(r"^  (?:-\w, )?(--[\w-]+)", page, re.MULTILINE)
    options = [option for option in main.commands[name].params if option.param_type_name == "option"]
    assert sorted(listed) == sorted(["--help", *(max(option.opts, key=len) for option in options)])
    for option in options:
        assert all(word in page for word in (*option.secondary_opts, *getattr(option.type, "choices", ())))
    assert len(re.findall(r"^  -", page.split("\n\n")[0], re.MULTILINE)) <= 12


def test_the_groups_of_help_name_only_options_that_exist():
    known = {option.name for command in main.commands.values() for option in command.params}
    assert {name for names in (*help.GROUPS.values(), *help.OWN.values()) for name in names.split()} <= known
