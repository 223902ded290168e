"""Score tables and label sheets as people save them: the clean file's result, or an error that names the cause."""

import csv
import gzip
import io
import re

import openpyxl
import pandas as pd
import pytest

import auditor
from tests.boards import figures, random_board, write

NAMES = {"m0": "NA", "m1": "modèle"}
BOARD = random_board(2, "fraction", models=3, items=24, clusters=3).round(2).replace({"model": NAMES})
BOARD = BOARD.replace({"item": {"q0": "007", "q1": "7"}})[["model", "item", "cluster", "score"]]
JUDGED = BOARD.drop(columns="cluster").assign(answer=[f"réponse {i}" for i in range(len(BOARD))])
HUMAN = random_board(3, "fraction", models=3, items=24).score.round(2).set_axis(JUDGED.answer)
TITLE = "Results, March"


def text(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def last_column(frame, change):
    """Both kinds of table have their numbers last."""
    return frame.assign(**{frame.columns[-1]: frame.iloc[:, -1].map(change)})


def with_lines(frame, lines):
    rows = text(frame).splitlines(keepends=True)
    return "".join([*rows[:3], lines, *rows[3:], lines])


def cells(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def workbook(number_format=None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
            if number_format:
                sheet.cell(sheet.max_row, len(row)).number_format = number_format
    book.save(saved)
    return saved.getvalue()


def from_excel(frame):
    """Several habits at once."""
    padding = ";" * len(frame.columns)
    body = text(frame.rename(columns=str.title), sep=";", decimal=",", index=True)
    return f"\ufeff{TITLE}{padding}\n{padding}\n{body}{padding}\n".replace("\n", "\r\n")


DELIMITED = {
    "semicolons.csv": lambda frame: text(frame, sep=";", decimal=","),
    "tabs.tsv": lambda frame: text(frame, sep="\t"),
    "tabs and decimal commas.txt": lambda frame: text(frame, sep="\t", decimal=","),
    "bom.csv": lambda frame: "\ufeff" + text(frame),
    "bom and quotes.csv": lambda frame: "\ufeff" + text(frame, quoting=csv.QUOTE_ALL),
    "crlf.csv": lambda frame: text(frame, lineterminator="\r\n"),
    "no last break.csv": lambda frame: text(frame).rstrip(),
    "headers.csv": lambda frame: text(frame.rename(columns=lambda name: f" {name.upper().replace('_', ' ')} ")),
    "empty lines.csv": lambda frame: with_lines(frame, "\n\n"),
    "empty cells.csv": lambda frame: with_lines(frame, "," * (frame.shape[1] - 1) + "\n"),
    "joined.csv": lambda frame: f"\ufeff{text(frame[:9])}\ufeff{text(frame[9:])}",
    "title.csv": lambda frame: f"{TITLE}\n\n{text(frame)}",
    "index.csv": lambda frame: text(frame, index=True),
    "breaks.csv": lambda frame: text(frame.assign(note='a "b",\n\nc; d')),
    "breaks in crlf.csv": lambda frame: text(frame.assign(note="a\nb"), lineterminator="\r\n"),
    "percent.csv": lambda frame: text(last_column(frame, "{:.0%}".format)),
    "from Excel.csv": from_excel,
}
JSON = {
    "array.json": lambda frame: frame.to_json(orient="records", indent=2),
    "bom.json": lambda frame: "\ufeff" + frame.to_json(orient="records"),
    "windows.jsonl": lambda frame: "\ufeff" + frame.to_json(orient="records", lines=True).replace("\n", "\r\n"),
}
FORMS = {
    **DELIMITED,
    **JSON,
    "mixed endings.csv": lambda frame: text(frame).replace("\n", "\r\n", 5),
    "lines of spaces.csv": lambda frame: with_lines(frame, "  \n"),
    "packed.csv.gz": lambda frame: gzip.compress(from_excel(frame).encode()),
    "packed.json.gz": lambda frame: gzip.compress(frame.to_json(orient="records").encode()),
    "book.xlsx": lambda frame: workbook(table=cells(frame)),
    "percent.xlsx": lambda frame: workbook("0%", table=cells(frame)),
    "title.xlsx": lambda frame: workbook(table=[[TITLE], [], *cells(frame)[:4], [], *cells(frame)[4:]]),
    "notes first.xlsx": lambda frame: workbook(notes=[["made by", "us"]], table=cells(frame)),
}


class ScoreTable:
    frame = BOARD

    def arguments(self, path):
        return "audit", path

    def result(self, path, **options):
        return figures(auditor.audit(path, **options))


class LabelSheet:
    def __init__(self, folder):
        self.scores = write(folder / "judged.csv", JUDGED)
        sheet = pd.read_csv(auditor.label(self.scores, folder / "sheet.csv", n=20, show="answer").path)
        self.frame = sheet.assign(label=sheet.answer.map(HUMAN))

    def arguments(self, path):
        return "audit", self.scores, "--labels", path

    def result(self, path, **options):
        return figures(auditor.audit(self.scores, labels=path, **options))


@pytest.fixture(scope="module", params=["scores", "labels"])
def kind(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    kind = ScoreTable() if request.param == "scores" else LabelSheet(folder)
    kind.clean = kind.result(write(folder / "clean.csv", text(kind.frame)))
    return kind


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr("auditor_adapters.table.filetypes.LARGEST_TIDIED", 0)
    monkeypatch.setattr("auditor_adapters.table.rows.FEW_SCORES", 0)


@pytest.fixture(params=["small", "large"])
def any_size(request):
    if request.param == "large":
        request.getfixturevalue("large")


def test_the_clean_file_keeps_its_ids(kind):
    assert {model["model"]: model["n"] for model in kind.clean["models"]} == {"NA": 24, "modèle": 24, "m2": 24}


@pytest.mark.parametrize("name", FORMS)
def test_a_saved_form_gives_the_clean_result(kind, name):
    assert kind.result(write(name, FORMS[name](kind.frame))) == kind.clean


@pytest.mark.parametrize("name", [*DELIMITED, *JSON])
@pytest.mark.usefixtures("large")
def test_a_large_file_gives_the_clean_result(kind, name):
    assert kind.result(write(name, FORMS[name](kind.frame))) == kind.clean


@pytest.mark.parametrize(
    ("name", "cause"), [("mixed endings.csv", "line endings"), ("lines of spaces.csv", "line 4 has 1 of the header's")]
)
@pytest.mark.usefixtures("large")
def test_a_large_file_is_not_tidied(cli, kind, name, cause):
    assert cause in cli.error(*kind.arguments(write(name, FORMS[name](kind.frame))))


def test_true_and_false(kind):
    truths = last_column(kind.frame, lambda score: score > 0.5)
    clean = kind.result(write("clean.csv", last_column(truths, int)))
    assert kind.result(write("s.csv", last_column(truths, lambda truth: str(truth).upper()))) == clean
    assert kind.result(write("s.json", truths.to_json(orient="records"))) == clean
    assert kind.result(write("s.xlsx", workbook(table=cells(truths)))) == clean


def test_a_workbook_keeps_the_zeros_that_it_shows():
    book = workbook("000", A=[["model", "score", "item"], ["A", 1, 7], ["B", 0, 7], ["A", 1, "7"], ["B", 1, "7"]])
    assert auditor.audit(write("s.xlsx", book)).pairs[0].n == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["s.csv", "s.json"])
@pytest.mark.usefixtures("any_size")
def test_another_encoding_is_refused_until_it_is_named(cli, kind, name, encoding):
    first = kind.frame.columns[0]
    frame = kind.frame.assign(**{first: kind.frame[first] + "\N{NO-BREAK SPACE}"})
    content = text(frame) if name == "s.csv" else frame.to_json(orient="records", force_ascii=False)
    write(name, content.encode(encoding))
    message = cli.error(*kind.arguments(name))
    assert name in message
    assert "--encoding" in message
    assert kind.result(name, encoding=f"{name}={encoding}") == kind.clean


@pytest.mark.usefixtures("any_size")
def test_another_encoding_is_noticed_in_the_last_row(cli):
    rows = "".join(f"{model},{item},1\n" for item in range(3000) for model in "AB")
    assert "--encoding" in cli.error("audit", write("s.csv", f"model,item,score\n{rows}é,1,1\n".encode("cp1252")))


@pytest.mark.usefixtures("any_size")
def test_a_column_that_is_not_read_may_be_in_another_encoding(kind):
    plain = kind.frame.replace("modèle", "m1")
    saved = text(plain.assign(note="déjà vu")).encode("cp1252")
    assert kind.result(write("s.csv", saved)) == kind.result(write("clean.csv", plain))


def test_each_file_has_its_own_encoding(cli):
    expected = figures(auditor.audit(BOARD))["pairs"]
    write("in/a.csv", text(BOARD[::2]).encode("cp1252"))
    write("in/b.csv.gz", gzip.compress(text(BOARD[1::2]).encode("utf-16")))
    assert cli.json("audit", "in", "--encoding", "cp1252", "--encoding", "b.csv.gz=utf-16")["pairs"] == expected
    assert cli.json("audit", "in", "--encoding", "in/a.csv=cp1252", "--encoding", "utf-16")["pairs"] == expected
    assert "b.csv.gz" in cli.error("audit", "in", "--encoding", "a.csv=cp1252")


def test_a_wrong_encoding_is_refused(cli):
    write("s.csv", text(BOARD).encode("cp1252"))
    assert "s.csv is not ascii text" in cli.error("audit", "s.csv", "--encoding", "ascii")
    assert "--encoding cannot be 'excel'" in cli.error("audit", "s.csv", "--encoding", "excel", status=2)


def test_a_worksheet_is_chosen_by_name(cli):
    write("s.xlsx", workbook(old=cells(BOARD.assign(score=0)), final=cells(BOARD)))
    assert "'old' and 'final'. Choose one with --worksheet" in cli.error("audit", "s.xlsx")
    assert "Did you mean 'final'" in cli.error("audit", "s.xlsx", "--worksheet", "finale")
    assert cli.json("audit", "s.xlsx", "--worksheet", "final")["pairs"] == figures(auditor.audit(BOARD))["pairs"]
    assert "worksheet = final" in cli.words("audit", "s.xlsx", "--worksheet", "final")


def test_a_workbooks_faults_are_placed_by_its_own_rows(cli):
    rows = [[TITLE], [], ["model", "item", "score"], ["A", 1, 1], [], ["B", 1, "#DIV/0!"]]
    assert "row 6, column 'score': '#DIV/0!'" in cli.error("audit", write("s.xlsx", workbook(table=rows)))


CUT = {
    "in a row.csv": lambda frame: text(frame).rpartition(",")[0],
    "after a separator.csv": lambda frame: text(frame).rpartition(",")[0] + ",",
    "in a quote.csv": lambda frame: text(frame.assign(note="one,\ntwo"))[:-3],
    "in a quoted number.csv": lambda frame: text(frame, quoting=csv.QUOTE_ALL)[:-3],
    "in a record.json": lambda frame: frame.to_json(orient="records")[:-4],
    "after a record.json": lambda frame: frame.to_json(orient="records")[:-1],
    "after a comma.json": lambda frame: frame.to_json(orient="records")[:-1] + ",\n  ",
    "in a record.jsonl": lambda frame: frame.to_json(orient="records", lines=True)[:-4],
    "in the data.csv.gz": lambda frame: gzip.compress(text(frame).encode())[:-30],
    "in the checksum.csv.gz": lambda frame: gzip.compress(text(frame).encode())[:-4],
    "book.xlsx": lambda frame: workbook(table=cells(frame))[:-30],
}


@pytest.mark.parametrize("name", CUT)
@pytest.mark.usefixtures("any_size")
def test_a_cut_off_file_is_an_error(cli, kind, name):
    message = cli.error(*kind.arguments(write(name, CUT[name](kind.frame))))
    assert name in message
    assert re.search("cut off|quote that is not closed", message)


def test_a_blank_last_cell_before_a_line_break_is_only_missing(kind):
    blanked = write("s.csv", CUT["after a separator.csv"](kind.frame) + "\n")
    assert kind.result(blanked) == kind.result(write("shorter.csv", kind.frame[:-1]))
