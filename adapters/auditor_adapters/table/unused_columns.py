"""Warnings about a long table's columns that are not read, yet bear on its scores."""

import re
from collections.abc import Iterator
from contextlib import suppress

import duckdb

from auditor_adapters.core.groupings import divides_usefully, names_a_grouping, possible_clusters
from auditor_adapters.core.provenance import ErrorsNotice, Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Request
from auditor_adapters.support.names import count, option, plain
from auditor_adapters.table.headers import ANSWERS, COSTS, PLAIN_SCORES, has_word
from auditor_adapters.table.layout import Layout, text_columns
from auditor_adapters.table.values import as_number

SECOND_SCORE = "second_score_column"
LABELS = ("human", "human_score", "human_label")
ERRORS = re.compile(r"(api_|judge_)?(error|exception|failed)(_message|_type)?")
STATUSES = ("status", "finish_reason")
SAMPLED_ROWS = 1000
TEXTS = re.compile(r"repl(y|ies)|expected|gold|truth|reference|target|solution")


def unused_columns(file: str, layout: Layout, request: Request, scores: Scores) -> Iterator[Notice]:
    if request.explains and request.texts and not layout.counted:
        yield from _unshown(layout)
    for i in layout.free:
        name = layout.cells.name(i)
        if plain(name) in LABELS and "human" not in layout.roles:
            fix = f"If the scores are a judge's, correct them with {option('--human', name)}."
            yield Notice("labels_unused", f"The column {name!r} is not used. {fix}")
        # A column that is not needed may be in another encoding than UTF-8.
        with suppress(duckdb.InvalidInputException):
            if plain(name) in PLAIN_SCORES and "score" not in request.columns and not layout.counted:
                yield from _second_score(layout, i, scores)
            elif ERRORS.fullmatch(plain(name)) or plain(name) in STATUSES:
                yield from _scored_errors(file, layout, i, scores)
            elif request.explains and "cluster" not in (*layout.roles, *request.columns) and names_a_grouping(name):
                cells = layout.cells
                [sizes] = scores.fetch(f"select count(distinct {cells.columns[i]}), count(*) from {cells.rows}")
                if divides_usefully(*sizes):
                    yield possible_clusters(name)


def _unshown(layout: Layout) -> Iterator[Notice]:
    shown = text_columns(layout)
    if None in shown[1:]:
        for name in (layout.cells.name(i) for i in layout.free if i not in shown):
            if has_word(name, ANSWERS, TEXTS) and not has_word(name, COSTS):
                yield Notice(
                    "unshown_column",
                    f"The column {name!r} is not shown with the changed items. Call it 'response' if it holds the "
                    "model's answers, or 'reference' if it holds the right ones.",
                )


def _second_score(layout: Layout, column: int, scores: Scores) -> Iterator[Notice]:
    cells, score = layout.cells, layout.roles["score"]
    taken, other = (list(map(as_number, own)) for own in cells.texts(scores, [score, column], SAMPLED_ROWS).values())
    if any(number is not None and number != own for own, number in zip(taken, other, strict=True)):
        flag = option("--score-column", cells.name(column))
        message = f"The score is {cells.name(score)!r}, though {cells.name(column)!r} differs. To rank by that, add"
        yield Notice(SECOND_SCORE, f"{message} {flag}.")


def _scored_errors(file: str, layout: Layout, column: int, scores: Scores) -> Iterator[Notice]:
    """A call that failed is often written as a wrong answer."""
    cells = layout.cells
    cell, score = (f"lower(trim({cells.columns[i]}::varchar))" for i in (column, layout.roles["score"]))
    failed = f"{cell} not in ('', '0', '0.0', 'false', 'no', 'none', 'null', 'nan')"
    if plain(cells.name(column)) in STATUSES:
        failed = f"regexp_matches({cell}, 'error|time.?out')"
    model = f"trim({cells.columns[layout.roles['model']]}::varchar)" if "model" in layout.roles else "''"
    errors = scores.fetch(f"select {model}, count(*) from {cells.rows} where {failed} and {score} != '' group by all")
    if rows := sum(number for _, number in errors):
        yield ErrorsNotice(
            "scored_errors",
            f"{file}: {count(rows, 'row has', 'rows have')} a failure in the column {cells.name(column)!r}, and a "
            "score that counts like any other. If the model was not at fault, those scores should be blank.",
            tuple(errors),
        )
