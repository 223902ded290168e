"""Drawing a label sheet, filling it in and reading it back."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import auditor
from tests.boards import figures, judged_board, said, seeds, write
from tests.harnesses import lm_eval, right

TRUTH = judged_board(labels=300).assign(answer=lambda board: [f"answer {i}" for i in range(len(board))])
BOARD = TRUTH.drop(columns="human")


def filled(name="sheet.csv", **options):
    auditor.label(write("s.csv", BOARD), name, **{"show": "answer,item"} | options)
    sheet = pd.read_csv(name)
    return sheet.assign(label=sheet.answer.map(TRUTH.set_index("answer").human))


def test_a_sheet_is_shuffled_and_hides_the_model_and_the_score():
    sheet = filled()
    assert list(pd.read_csv("sheet.csv").dropna(axis=1)) == ["sheet_id", "answer", "item"]
    assert sheet.item.value_counts().tolist() == [3] * 30
    assert sheet.sheet_id.is_unique
    models = sheet.answer.map(BOARD.set_index("answer").model)
    assert 0.15 < (models == models.shift()).mean() < 0.55
    assert (sheet.item == sheet.item.shift()).mean() < 0.15


def test_a_draw_follows_the_seed_and_not_the_order_of_rows():
    auditor.label(BOARD, "a.csv", show="item")
    auditor.label(BOARD[::-1], "b.csv", show="item")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    small = BOARD[BOARD.item.str.len() == 2]
    drawn = [
        pd.read_csv(auditor.label(small, f"{seed}.csv", n=5, show="item", seed=seed).path).item
        for seed in seeds(30, quick=10)
    ]
    counts = pd.concat(drawn).value_counts() / 3
    assert (len(counts), stats.chisquare(counts).pvalue > 0.05) == (10, True)


@pytest.mark.parametrize("saved", [{}, {"sep": ";", "decimal": ",", "lineterminator": "\r\n"}, {"index": True}])
def test_a_sheet_gives_what_a_column_of_the_same_labels_gives(saved):
    sheet = filled()
    write(
        "sheet.csv", sheet.sort_values("answer").rename(columns={"label": "Label "}).to_csv(**{"index": False} | saved)
    )
    column = TRUTH.assign(human=TRUTH.human.where(TRUTH.item.isin(sheet.item)))
    assert auditor.compare("s.csv", labels="sheet.csv").pairs == auditor.compare(column, human="human").pairs
    assert figures(auditor.audit("s.csv", labels="sheet.csv")) == figures(auditor.audit(column, human="human"))
    assert auditor.judge_alignment("s.csv", labels="sheet.csv").n_labels == 90


def test_a_second_sheet_draws_other_items():
    first = write("first.csv", filled("first.csv"))
    second = write("second.csv", filled("second.csv", labels=first))
    assert auditor.compare("s.csv", labels=[first, second]).pairs[0].n_labels == 60
    assert auditor.compare("s.csv", labels=first, models="m0,m1").compared == 2
    auditor.pull("s.csv", "b", labels=[first, second])
    assert auditor.compare("b", human="human").pairs == auditor.compare("s.csv", labels=[first, second]).pairs


def test_a_sheet_of_other_data_is_refused(cli):
    write("sheet.csv", filled())
    assert "belongs to other data: 90 of its 90 rows" in cli.error(
        "compare", write("other.csv", BOARD.assign(item=BOARD.item + "x")), "--labels", "sheet.csv"
    )
    write("same ids.csv", judged_board(seed=1).drop(columns="human"))
    assert "--rejudged" in cli.error("compare", "same ids.csv", "--labels", "sheet.csv")
    assert auditor.compare("same ids.csv", labels="sheet.csv", rejudged=True).pairs[0].n_labels == 30
    assert "is no label sheet" in cli.error("compare", "s.csv", "--labels", "s.csv")


def test_faults_in_a_filled_sheet(cli):
    sheet = filled()

    def error(changed, *options):
        return cli.error("compare", "s.csv", "--labels", write("sheet.csv", changed), *options)

    assert "There is no label in sheet.csv" in error(sheet.assign(label=np.nan))
    assert "sheet.csv is empty. Draw a sheet" in error("")
    assert "row 2, column 'label': 'fine' is not a number" in error(sheet.assign(label="fine"))
    assert "row 2 and sheet.csv, row 92" in error(pd.concat([sheet, sheet[:1].assign(label=9)]))
    assert "range" in error(sheet.assign(label=9), "--range", 1, 5)
    write("sheet.csv", sheet.assign(label=sheet.label.mask(sheet.index < 2)))
    assert "2 of the sheet's 90 rows have no label" in said(
        auditor.compare("s.csv", labels="sheet.csv"), "blank_labels"
    )


def test_a_sheet_is_never_overwritten_and_reveals_nothing(cli):
    before = Path(write("sheet.csv", filled())).read_bytes()
    assert "may hold labels" in cli.error("label", "s.csv", "-o", "sheet.csv")
    assert Path("sheet.csv").read_bytes() == before
    for column in ("model", "Score"):
        assert "would tell the labeller" in cli.error("label", "s.csv", "--show", column, status=2)
    assert "Did you mean 'answer'" in cli.error("label", "s.csv", "--show", "anwser")
    assert "Only 300 items" in cli.error("label", "s.csv", "--n", 301)
    assert not Path("labels.csv").exists()


def test_answers_stay_text_in_a_spreadsheet():
    auditor.label(BOARD.assign(answer='=HYPERLINK("x")\nnext, line\x1b'), "sheet.csv", show="answer")
    assert set(pd.read_csv("sheet.csv").answer) == {'\'=HYPERLINK("x")\nnext, line\\x1b'}
    write("sheet.csv", pd.read_csv("sheet.csv").assign(label=3))
    assert auditor.compare(BOARD, labels="sheet.csv").pairs[0].n_labels == 30


def test_runs_levels_and_harness_folders():
    board = pd.concat([BOARD.assign(run=run, prompt=prompt) for run in (1, 2) for prompt in "xy"])
    assert auditor.label(board, "sheet.csv", by="prompt", n=20).rows == 20 * 3 * 2
    write("sheet.csv", pd.read_csv("sheet.csv").assign(label=np.arange(120) % 5 + 1))
    assert auditor.compare(board, by="prompt", labels="sheet.csv").factor.within[0].pairs[0].n_labels == 20
    for model in "ab":
        lm_eval(model, {"t": right(20, 40)})
    assert auditor.label("results", n=20).show == ("question", "answer")


def test_a_deleted_row_is_a_skipped_label():
    write("sheet.csv", filled()[3:])
    assert "3 of the sheet's 90 rows" in said(auditor.compare("s.csv", labels="sheet.csv"), "blank_labels")


def test_models_with_items_of_their_own_each_get_the_full_number():
    auditor.label(BOARD.assign(item=BOARD.model + BOARD.item), "sheet.csv", show="item")
    assert pd.read_csv("sheet.csv").item.str[:2].value_counts().tolist() == [30] * 3
