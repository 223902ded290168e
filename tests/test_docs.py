"""The manual says what the product does."""

import re
import shlex
import shutil
from dataclasses import fields
from typing import get_args

import duckdb
import pytest

import auditor
from auditor import results
from auditor.cli.commands import main
from auditor.judged import results as judged_results
from auditor.watch import results as watch_results
from auditor_adapters.table.layout import USUAL_NAMES
from tests.boards import ROOT, random_board, write
from tests.harnesses import lm_eval, right
from tests.leaderboards import serve_arc


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_readme_shows_real_output(cli):
    assert cli("audit", "mmlu-pro").startswith(blocks("README.md", "text")[0].removesuffix("...\n"))


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/commands.md",
        "docs/tables.md",
        "docs/sources.md",
        "docs/judged.md",
        "docs/watching.md",
        "docs/reports.md",
    ],
)
def test_the_commands_run(cli, name, servers):
    serve_arc(servers)
    for folder in ("examples", "snapshots"):
        shutil.copytree(ROOT / folder, folder)
    for model in "ab":
        lm_eval(model, {"piqa": right(5, 20)})
    write("scores.csv", random_board(1))
    lines = [
        line
        for block in blocks(name, "sh")
        for line in block.replace("\\\n", "").splitlines()
        if line.startswith("auditor ")
    ]
    assert lines
    for line in lines:
        assert cli(*shlex.split(line, comments=True)[1:])


def test_the_guide_shows_real_output(cli):
    labels = "--range", 1, 5, "--labels", ROOT / "examples/filled-sheet.csv"
    assert blocks("docs/judged.md", "text")[0] in cli("compare", ROOT / "examples/ratings.csv", *labels)


def test_the_python_and_sql_run(capsys):
    exec(blocks("docs/python.md", "python")[0], {})
    assert capsys.readouterr().out.endswith("1028\n")
    exec(blocks("docs/python.md", "python")[1], {})
    assert float(capsys.readouterr().out.split()[-1]) > 0.05
    assert [name for name in auditor.__all__ if f"`{name}" not in page("docs/python.md")] == []
    with duckdb.connect(auditor.pull(random_board(1), "nightly").db) as store:
        assert len(store.execute(blocks("docs/store.md", "sql")[0]).fetchall()) == 5
        names = store.execute("select table_name, column_name from information_schema.columns").fetchall()
    assert {name for row in names for name in row if f"`{name}`" not in page("docs/store.md")} == set()


def test_every_command_and_option_is_documented():
    manual = page("docs/commands.md")
    for name, command in main.commands.items():
        assert f"`auditor {name}" in manual
        assert f"auditor {name}" in command.help
        options = [flag for option in command.params for flag in option.opts if flag.startswith("--")]
        assert [flag for flag in options if f"`{flag}" not in manual] == []


def test_every_key_and_column_name_is_documented():
    kinds = (
        "PairAudit PairResult ModelResult BenchmarkResult Summary Sensitivity Source Plan Pull DryRun Boards BoardEntry"
    )
    keys = {field.name for kind in kinds.split() for field in fields(getattr(results, kind))}
    judged = "Comparison ComparedModel ComparedPair Omnibus Factor ParetoModel Alignment AlignedModel LabelPlan"
    keys |= {field.name for kind in judged.split() for field in fields(getattr(judged_results, kind))}
    watch = (
        watch_results.History,
        watch_results.PairAt,
        watch_results.Check,
        watch_results.BoardCheck,
        watch_results.Change,
    )
    keys |= {field.name for kind in (*watch, results.ClaimResult) for field in fields(kind)}
    assert all(f"`{kind}`" in page("docs/watching.md") for kind in get_args(watch_results.ChangeKind))
    keys -= {field.name for field in fields(auditor.Comparison) if not field.repr}
    assert {key for key in keys if f"`{key}" not in page("docs/output.md")} == set()
    names = {name for tiers in USUAL_NAMES.values() for tier in tiers for name in tier}
    assert {name for name in names if f"`{name}`" not in page("docs/tables.md")} == set()
