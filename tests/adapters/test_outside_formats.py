"""Formats that other packages add, each installed as a module with a real dist-info folder."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import auditor
from auditor_adapters.formats.recognition import installed_formats
from tests.boards import ROOT, codes, said, write
from tests.harnesses import lm_eval, means, ranked, right

MANUAL = (ROOT / "docs/sources.md").read_text(encoding="utf-8").partition("## Adding a format")[2]
TOY, DECLARATION = (MANUAL.split(f"```{language}\n")[1].split("```")[0] for language in ("python", "toml"))
SCORES = {"alpha": 0.75, "beta": 0.25}
ROWS = [(model, i, int(i < 20 * share)) for model, share in SCORES.items() for i in range(20)]
GAMES = """
import csv, json
from auditor_adapters import Item

def recognises(file, keys):
    return {"player", "won"} <= keys

def read(file):
    with file.fetch().open() as stream:
        for row in (json.load(stream)["games"] if file.name.endswith(".json") else csv.DictReader(stream)):
            yield "", row["player"], Item(row["game"], row["won"])
"""
BROKEN = {
    "import": "import absent_dependency",
    "syntax": "def (",
    "exit": "raise SystemExit(3)",
    "empty": "",
    "raises": "def recognises(file, keys): return 1 / 0",
}


@pytest.fixture
def install(monkeypatch):
    modules = []

    def install(module, code, *names):
        site = Path(f"site-{module}").absolute()
        write(f"{site}/{module}.py", code)
        write(f"{site}/{module}-1.dist-info/METADATA", f"Name: {module}\nVersion: 1\n")
        lines = ["[leaderboard_auditor.formats]", *(f"{name} = {module}" for name in names)]
        write(f"{site}/{module}-1.dist-info/entry_points.txt", "\n".join(lines))
        monkeypatch.syspath_prepend(site)
        modules.append(module)

    yield install
    for module in modules:
        sys.modules.pop(module, None)


def toy_file(name, *models):
    return write(name, "".join(f"quiz {m} q{i} {x}\n" for m, i, x in ROWS if m in (models or SCORES)))


def table(name, header="model,item,score"):
    return write(name, "\n".join([header, *(",".join(map(str, row)) for row in ROWS), ""]))


def games(name):
    return write(name, json.dumps({"games": [{"player": m, "game": i, "won": bool(x)} for m, i, x in ROWS]}))


def test_another_package_adds_a_format_as_the_manual_says(install):
    [(name, module)] = tomllib.loads(DECLARATION)["project"]["entry-points"]["leaderboard_auditor.formats"].items()
    install(module, TOY, name)
    alone = auditor.audit(toy_file("scores.toy"))
    assert (ranked(alone), codes(alone), alone.models[0].benchmark) == (SCORES, [], "quiz")
    toy_file("folder/a.toy", "alpha")
    toy_file("folder/deeper/b.TOY", "beta")
    assert ranked(auditor.audit("folder")) == SCORES
    auditor.pull("folder", "b", models="beta")
    assert means() == {"beta": 0.25}


def test_a_json_and_a_csv_layout(install):
    install("games_format", GAMES, "games.json", "games.csv", "games")
    for file in (games("g.json"), table("g.csv", "player,game,won")):
        result = auditor.audit(file)
        assert (ranked(result), codes(result), result.models[0].benchmark) == (SCORES, [], "games")
    assert auditor.audit(table("plain.csv")).models[0].benchmark != "games"
    as_table = auditor.audit("g.csv", model_column="player", item_column="game", score_column="won")
    assert (ranked(as_table), as_table.models[0].benchmark != "games") == (SCORES, True)


def test_its_files_may_lie_beside_a_harnesss(install):
    install("toy_format", TOY, "toy.toy")
    lm_eval("gamma", {"piqa": right(5, 20)})
    toy_file("results/scores.toy")
    auditor.pull("results", "b")
    assert means() == {("alpha", "quiz"): 0.75, ("beta", "quiz"): 0.25, ("gamma", "piqa"): 0.25}


def test_an_unclaimed_file_of_its_ending_is_no_table(install):
    install("games_format", GAMES, "games.txt")
    table("folder/scores.csv")
    write("folder/notes.txt", "model,item,score\nalpha,0,0\n")
    result = auditor.audit("folder")
    assert (ranked(result), "notes.txt" in said(result, "unknown_files")) == (SCORES, True)


def test_a_plain_csv_file_imports_no_format(install):
    install("toy_format", TOY, "toy.toy", "toy")
    table("s.csv")
    program = "import sys, auditor; sys.path.append('site-toy_format'); auditor.audit('s.csv'); print(*sys.modules)"
    imported = subprocess.run(
        [sys.executable, "-c", program], check=True, capture_output=True, text=True
    ).stdout.split()
    modules = {kind.entry.module for kind in installed_formats()}
    assert {"toy_format", "auditor_adapters.formats.lm_eval"} <= modules
    assert "auditor_adapters.formats.recognition" in imported
    assert modules.isdisjoint(imported)


@pytest.mark.parametrize("order", [["one", "two"], ["two", "one"]])
def test_two_formats_that_claim_a_file_are_an_error(install, cli, order):
    for module in order:
        install(module, TOY, "toy.toy")
    message = " ".join(cli.error("audit", toy_file("s.toy")).split())
    assert "s.toy is claimed by the formats 'toy.toy' (one) and 'toy.toy' (two)." in message


def test_an_outside_format_does_not_take_a_harnesss_file_in_silence(install, cli):
    install("greedy", TOY, "greedy.jsonl")
    lm_eval("gamma", {"piqa": right(5, 20)})
    message = cli.error("audit", "results")
    assert all(part in message for part in ("'greedy.jsonl'", "'lm-eval'", "--exclude"))


def test_built_in_formats_have_one_order_and_say_when_it_decides():
    precedences = [kind.module.PRECEDENCE for kind in installed_formats()]
    assert len(set(precedences)) == len(precedences) == 15
    for model in SCORES:
        rows = ({"doc_id": i, "doc": {"resolved_ids": [i]}, "resps": [], "acc": x} for m, i, x in ROWS if m == model)
        write(f"out/{model}.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
    result = auditor.audit("out")
    assert ranked(result) == SCORES
    assert "Read as 'lm-eval', though the fields also fit 'swe-bench'" in said(result, "several_formats")


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_format_is_named_and_stops_only_its_own_files(install, cli, fault):
    install("broken", BROKEN[fault], "toy.toy", "toy.csv", "toy.json")
    toy_file("alone/s.toy")
    for own in ("alone/s.toy", "alone", games("g.json")):
        assert "(broken)" in cli.error("audit", own)
    table("mixed/s.csv")
    toy_file("mixed/s.toy")
    for target in ("mixed/s.csv", "mixed"):
        result = auditor.audit(target)
        assert (ranked(result), codes(result).count("broken_format")) == (SCORES, 1)
        assert "(broken)" in said(result, "broken_format")
    assert "s.toy" in said(result, "unknown_files")
    for model, solved in (("a", 5), ("b", 10)):
        lm_eval(model, {"piqa": right(solved, 20)})
    assert ranked(auditor.audit("results")) == {"b": 0.5, "a": 0.25}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return {}['score']", "KeyError: 'score'."),
        ("raise SourceError('Version 2 is needed.')", "s.toy: Version 2 is needed."),
        ("return []", "it found no scores."),
        ("return [('quiz', 'alpha', 1)]", "AttributeError"),
        ("return [('quiz', None, Item('q', 1))]", "lacks its model"),
    ],
)
def test_a_format_that_cannot_read_its_file(install, cli, body, cause):
    install("toy_format", f"{TOY}\nfrom auditor_adapters import SourceError\ndef read(file): {body}\n", "toy.toy")
    message = " ".join(cli.error("audit", toy_file("s.toy")).split())
    assert ("The format 'toy.toy' (toy_format) failed on s.toy" in message, cause in message) == (True, True)
    assert "--exclude other.toy" in " ".join(cli.error("audit", "s.toy", toy_file("other.toy")).split())
