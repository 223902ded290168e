"""The manual says what the product does."""

import re
import shlex
import shutil
from dataclasses import fields, is_dataclass
from typing import get_args, get_type_hints

import duckdb
import pytest
from click.testing import CliRunner

import auditor
from auditor.cli.commands import main
from auditor.output.result import Result
from auditor.storage.exports.files import shipped
from auditor.workflows.site.entries import Entry
from auditor.workflows.site.pages import headline
from auditor.workflows.watch.results import ChangeKind
from auditor_adapters.support import limits, sql
from auditor_adapters.table.headers import USUAL_NAMES
from docs import generate
from tests.boards import ROOT, random_board, write
from tests.harnesses import lm_eval, right
from tests.leaderboards import serve_arc

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
# A guide's text blocks are output of its own commands.
GUIDES = [
    "README.md",
    "docs/maintaining.md",
    "docs/designing.md",
    "docs/choosing.md",
    "docs/judged.md",
    "docs/diff.md",
    "docs/published.md",
    "docs/votes.md",
    "docs/ab-test.md",
    "docs/early-stopping.md",
]
# The first words of each limit's row.
LIMIT_ROWS = {
    "Models in a": "MODELS",
    "Models with votes,": "VOTED_MODELS",
    "Cells (models x": "CELLS",
    "Pairs of models,": "PAIRS",
    "Scores in one": "SCORES",
    "Pairs shown by": "HELD_PAIRS",
    "Cells for a": "JUDGED_CELLS",
    "Sums in an": "SUMS",
    "Bytes in one": "LINE",
    "Characters in one": "RECORD",
    "Bytes of a": "UNPACKED_TEXT",
    "Bytes in a": "DOCUMENT",
}


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_readme_shows_the_start_of_its_input():
    assert page("examples/nightly.csv").startswith(blocks("README.md", "csv")[0])


def test_the_readmes_figures_are_what_the_site_finds():
    entries = {name: Entry(name, auditor.audit(name)) for name in shipped()}
    first, second, third = (entries[name] for name in ("mmlu-pro", "swe-bench-verified", "terminal-bench-2"))
    found = [
        *headline([entry.top for entry in entries.values()]),
        f"{first.title} can detect a gap of {first.top.detects}, {second.title} one of {second.top.detects},",
        f"and {third.title} one of {third.top.detects}.",
    ]
    assert " ".join(found) in " ".join(page("README.md").split()), "Also redo the picture, as contributing.md says."


def commands(name):
    """The arguments of each `auditor` command in a page's shell blocks, without any redirection."""
    lines = "".join(blocks(name, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line.partition(" > ")[0], comments=True)[1:] for line in lines if line.startswith("auditor ")]


@pytest.fixture
def clone():
    for folder in ("examples", "snapshots"):
        shutil.copytree(ROOT / folder, folder)


@pytest.mark.parametrize("name", [name for name in PAGES if commands(name)])
def test_the_commands_run(cli, name, servers, clone):
    serve_arc(servers)
    for model in "ab":
        lm_eval(model, {"piqa": right(5, 20)})
    write("scores.csv", random_board(1))
    printed = [cli(*arguments) for arguments in commands(name)]
    assert all(printed)
    if name in GUIDES:
        assert blocks(name, "text")
        assert [block for block in blocks(name, "text") if block not in "".join(printed)] == []


@pytest.mark.parametrize("name", GUIDES)
def test_a_guides_python_prints_what_its_comments_say(name, clone, capsys):
    assert commands(name)
    for block in blocks(name, "python"):
        exec(block, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*\)  # (.*)", block, re.MULTILINE)


def test_the_limits_are_those_of_the_code():
    rows = re.findall(r"^\| (.+?) \| ([\d,]+) \|", page("docs/limits.md"), re.MULTILINE)
    stated = {LIMIT_ROWS[" ".join(what.split()[:3])]: int(most.replace(",", "")) for what, most in rows}
    assert stated == {name: limit.most for name, limit in vars(limits).items() if isinstance(limit, limits.Limit)}
    assert f"DuckDB gets {sql.SETTINGS['memory_limit'].removesuffix('MB')} MB" in page("docs/limits.md")


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_completion_lines_give_a_script(shell):
    assert f"_AUDITOR_COMPLETE={shell}_source auditor" in page("docs/commands.md")
    result = CliRunner().invoke(main, prog_name="auditor", env={"_AUDITOR_COMPLETE": f"{shell}_source"})
    assert f"_AUDITOR_COMPLETE={shell}_complete" in result.stdout


@pytest.mark.parametrize("name", PAGES)
def test_the_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(name)):
        target = (ROOT / name).parent / file if file else ROOT / name
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", page(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_links_every_page():
    assert [name for name in PAGES[1:] if f"({name})" not in page("README.md")] == []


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


@pytest.mark.parametrize("name", generate.TABLES)
def test_the_generated_tables_are_current(name):
    assert page(f"docs/{name}") == generate.current(name), "Run `python docs/generate.py`, and commit what it writes."


def test_every_command_and_option_is_documented():
    manual = page("docs/commands.md")
    for name, command in main.commands.items():
        assert f"`auditor {name}" in manual
        assert f"auditor {name}" in command.help
        options = [flag for option in command.params for flag in option.opts if flag.startswith("--")]
        assert [flag for flag in options if f"`{flag}" not in manual] == []


def keys_of(kind):
    """Those of a result, and of all that it holds."""
    if not is_dataclass(kind):
        return {key for inner in get_args(kind) for key in keys_of(inner)}
    own = [field.name for field in fields(kind) if field.repr]
    return {*own, *(key for name in own for key in keys_of(get_type_hints(kind)[name]))}


def test_every_key_and_column_name_is_documented():
    exported = [getattr(auditor, name) for name in auditor.__all__]
    results = [kind for kind in exported if isinstance(kind, type) and issubclass(kind, Result)]
    keys = {key for kind in results for key in keys_of(kind)}
    assert {"fixed_q", "left_out", "dominated_by", "rank_before"} <= keys
    assert all(f"`{kind}`" in page("docs/watching.md") for kind in get_args(ChangeKind))
    assert {key for key in keys if f"`{key}" not in page("docs/output.md")} == set()
    names = {name for tiers in USUAL_NAMES.values() for tier in tiers for name in tier}
    assert {name for name in names if f"`{name}`" not in page("docs/tables.md")} == set()


def test_the_paths_that_contributors_are_sent_to_exist():
    paths = re.findall(r"`((?:auditor|tests|benchmarks)/[\w./]+)`", page("docs/contributing.md"))
    assert len(paths) > 15
    assert [path for path in paths if not (ROOT / path).exists()] == []
