"""Which rows of different models are one item, once all tables have been read."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from auditor_adapters.core.provenance import Notice
from auditor_adapters.core.scores import Scores
from auditor_adapters.core.source import Request
from auditor_adapters.support.errors import SourceError
from auditor_adapters.support.names import count, listing
from auditor_adapters.support.sql import among, renamed
from auditor_adapters.table.headers import PROMPTS

# The key of one pass over the items, in which each should come once.
PASS = "benchmark, model, level, run"


def pair_items(scores: Scores, request: Request, where: str, questions: Collection[str]) -> Iterator[Notice]:
    """`questions` are the names of the columns that hold them, the items' own included."""
    one_pass = f"{PASS}, file" if request.repeats else PASS
    if request.match == "row":
        yield from _by_place(scores, one_pass, where)
    elif request.match == "question":
        if not questions:
            raise SourceError(f"{where} has no column of questions for --match question. Name it with --item-column.")
        _by_question(scores, one_pass, where)
    else:
        yield from _whole_number_ids(scores)
        if questions and scores.fetch("select 1 from scores where digest is not null limit 1"):
            reworded = _check_questions(scores, where, refuse=request.match is None)
            yield from (notice for notice in reworded if not set(questions) <= set(PROMPTS))
    if request.one_model:
        scores.question_columns.update(questions)
    else:
        scores.rewrite(digest="null::varchar")
    if request.repeats:
        yield from _number_runs(scores, request.rename)
    elif request.batches:
        _join_batches(scores, list(filter(request.in_batches, scores.distinct("model"))))


def _join_batches(scores: Scores, models: Sequence[str]) -> None:
    """A batch may fill another's blank, or list its score again. Two scores that differ stay, and are refused."""
    over = f"over (partition by {PASS}, item)"
    first = f"coalesce(min(if(score is null, null, file)) {over}, min(file) {over})"
    if models:
        scores.qualify(f"not {among('model', models)} or file = {first} or score <> arg_min(score, file) {over}")


def _by_place(scores: Scores, one_pass: str, where: str) -> Iterator[Notice]:
    sizes = scores.fetch(
        f"""select arg_min(model, size), min(size), arg_max(model, size), max(size)
        from (select benchmark, model, count(*) as size from scores group by {one_pass})
        group by benchmark having min(size) < max(size) order by benchmark limit 1"""
    )
    for short, fewest, long, most in sizes:
        raise SourceError(
            f"{where}: --match row needs the same rows for every model, but {short!r} has {fewest:,} and {long!r} "
            f"has {most:,}. Name a column of ids with --item-column, or leave a model out with --exclude."
        )
    place = f"(row_number() over (partition by {one_pass} order by file, row, col, length(item), item))::varchar"
    # What a row calls itself, where no column holds its question, still shows whether the orders agree.
    scores.settle(digest="coalesce(digest, item)", item=place)
    if differ := _items_that_differ(scores):
        message = f"--match row pairs rows whose ids or questions differ, at {count(len(differ), 'place')}"
        yield Notice("changed_questions", f"{message} ({listing(differ, 3)}). Check that all have one order.")


def _by_question(scores: Scores, one_pass: str, where: str) -> None:
    """Equal questions are numbered in the order of their ids. With no column of questions, the ids are those."""
    if scores.fetch("select 1 from scores having count(digest) between 1 and count(*) - 1"):
        raise SourceError(f"{where}: --match question needs a question in every row. Use --match id.")
    question = "coalesce(digest, item)"
    copy = f"row_number() over (partition by {one_pass}, {question} order by length(item), item, file, row)"
    scores.settle(item=f"{question} || if({copy} = 1, '', '-' || {copy})")


def _whole_number_ids(scores: Scores) -> Iterator[Notice]:
    """pandas writes 7 as 7.0 once a column has had a blank. Where no model has both, they are one item."""
    if not scores.fetch("select 1 from scores where suffix(item, '.0') limit 1"):
        return
    whole = r"regexp_replace(item, '^(-?\d+)\.0$', '\1')"
    [(example, in_one_model)] = scores.fetch(
        f"""select min(id), bool_or(spellings > models) from (
            select {whole} as id, count(distinct model) as models, count(distinct (model, item)) as spellings
            from scores group by benchmark, id having min(item) < max(item))"""
    )
    if example is not None and not in_one_model:
        scores.rewrite(item=whole)
        message = f"Some models write an item's id as {example} and others as {example}.0. Such ids are one item."
        yield Notice("whole_number_ids", message)


def _check_questions(scores: Scores, where: str, *, refuse: bool) -> Iterator[Notice]:
    """Ids may be paired although the wording differs, but not once a question stands under another's id."""
    differ = _items_that_differ(scores)
    unshared = not scores.fetch("select 1 from scores group by benchmark, item having min(model) < max(model) limit 1")
    if not differ and not unshared:
        return
    moved = scores.fetch(
        """select min(item), arg_min(model, item), max(item), arg_max(model, item), count(*) over () from (
            select benchmark, model, digest, min(item) as item from scores where digest is not null
            group by all having count(distinct scores.item) = 1)
        group by benchmark, digest having min(item) < max(item) order by all limit 1"""
    )
    [(questions,)] = scores.fetch("select count(distinct digest) from scores")
    for item, model, other_item, other, number in moved:
        if refuse and (differ or 2 * number > questions):
            raise SourceError(
                f"{where}: item ids stand for other questions in {model} than in {other}: {count(number, 'question')}, "
                f"such as {item!r} in one and {other_item!r} in the other. Pair items by their questions with "
                "--match question or, if only the wording differs, by their ids with --match id."
            )
    if differ:
        message = f"The question differs between models for {count(len(differ), 'item')} ({listing(differ, 3)})."
        yield Notice("changed_questions", f"{message} They are paired by id all the same.")


def _items_that_differ(scores: Scores) -> list[str]:
    found = scores.fetch(
        """select item from scores group by benchmark, item
        having min(digest) < max(digest) and min(model) < max(model) order by length(item), item"""
    )
    return [item for (item,) in found]


def _number_runs(scores: Scores, rename: Mapping[str, str]) -> Iterator[Notice]:
    """A run is a file, or else a row's turn among those of its item. Models that --rename joins count as one."""
    model = renamed("model", rename)
    item = f"benchmark, {model}, level, run, item"
    if not scores.fetch(f"select 1 from scores group by {item} having count(*) > 1 limit 1"):
        yield Notice("no_repeats", "--repeats runs finds no repeated item. To join two models' runs, add --rename.")
        return
    across = scores.fetch(f"select 1 from scores group by {item} having min(file) < max(file) limit 1")
    file = f"dense_rank() over (partition by benchmark, {model} order by file)" if across else "null"
    turn = f"row_number() over (partition by {item}, file order by row, col, score)"
    scores.settle(run=f"concat_ws('.', run, {file}, {f'nullif({turn}, 1)' if across else turn})")
