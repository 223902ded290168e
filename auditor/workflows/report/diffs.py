"""A diff with the files that it writes: the changed items, and a page that shows them side by side."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from auditor.analyses.diff.differ import Differ
from auditor.analyses.diff.doubts import check_direction
from auditor.analyses.diff.records import Change, ChangedItem
from auditor.analyses.diff.result import Diff
from auditor.analyses.early.baseline import check_reading
from auditor.analyses.early.decision import EarlyDiffer
from auditor.errors import InputError, OptionError
from auditor.loading.sides import open_sides
from auditor.loading.targets import as_paths
from auditor.options.command_line import changed as changed_options
from auditor.options.command_line import command_line, without_folder
from auditor.options.criteria import Criteria, DiffGate
from auditor.options.read import ReadOptions
from auditor.options.values import PathLike
from auditor.output.numbers import significant
from auditor.output.page import Answers, Heading, Page, Paragraph, SideBySide
from auditor.output.spreadsheet import LONGEST_CELL, cut_sentence, fitted, write_spreadsheet
from auditor.workflows.report.blocks import shareable, without_folders
from auditor.workflows.report.files import MARKDOWN, html_file, markdown_file, page_path, write_files
from auditor_adapters.core.provenance import Notice
from auditor_adapters.support.groups import grouped
from auditor_adapters.support.names import listing

TEXTS = ("question", "target", "old_answer", "new_answer")
# A page with more or longer texts is slow to open and to filter.
MOST_OF_AN_OUTCOME, LONGEST_TEXT = 1000, 6000


def make_diff(
    old: Any, new: Any, board: Any, changed: PathLike | None, output: PathLike | None, options: Mapping[str, Any]
) -> Diff:
    if options.get("margin") is not None and not (options.get("fail_if") or options.get("require")):
        # A margin by itself is one of the gate that `check()` takes.
        options = {**options, "fail_if": "worse"}
    reading, criteria, gate = ReadOptions.of(options), Criteria.of(options), DiffGate.of(options)
    table, page = None if changed is None else _table_path(changed), None if output is None else page_path(output)
    with_items = table is not None or (page is not None and page.suffix.lower() not in MARKDOWN)
    reading = replace(reading, usual_texts=with_items)
    differ: Differ | EarlyDiffer
    if gate.order is not None:
        check_reading(reading)
    sides = open_sides(old, new, board, reading, in_batches=gate.order is not None)
    if gate.fail_if or gate.require:
        check_direction(sides)
    if gate.order is None:
        differ = Differ(sides, criteria)
        result = differ.diff(gate)
    else:
        narrowed = bool(reading.benchmark or reading.exclude)
        differ = EarlyDiffer(sides, criteria, gate, Path(gate.order), narrowed=narrowed)
        result = differ.diff()
    items = _worst_first(differ.changed_items(), result.benchmarks) if with_items else []
    result = replace(result, warnings=(*result.warnings, *_about_texts(items, table)), items_written=with_items)
    if table is not None:
        _write_table(table, items, result)
    if page is not None:
        write_files({page: _page(page, result, items, _command(old, new, board, page, options))})
    return result


def _worst_first(items: Sequence[ChangedItem], rows: Sequence[Change]) -> list[ChangedItem]:
    """The broken items first, and of each outcome those of the benchmark that lost most."""
    worst = sorted(rows, key=lambda row: (row.outcome != "worse", not row.worse_here, row.change or 0))
    place = {row.benchmark: i for i, row in enumerate(worst)}
    return sorted(items, key=lambda item: (item.outcome, place[item.benchmark]))


def _table_path(changed: PathLike) -> Path:
    if (path := Path(changed)).suffix.lower() not in (".csv", ".jsonl"):
        raise OptionError(f"--changed writes CSV or JSON Lines, so its name ends in .csv or .jsonl, unlike {path}.")
    return path


def _about_texts(items: Sequence[ChangedItem], table: Path | None) -> Iterator[Notice]:
    if items and not any(item.old_answer or item.new_answer for item in items):
        what = "answers" if any(item.question for item in items) else "questions or answers"
        yield Notice("nothing_shown", f"The changed items have no {what}, since the results that were read hold none.")
    elif items and all(item.old_answer == item.new_answer and not item.target for item in items):
        yield Notice(
            "same_answers",
            "OLD and NEW have the same answer on every changed item. Either the grading changed, or these are the "
            "right answers and not the models'. A table's column of the model's answers can be called 'response'.",
        )
    cut = sum(len(getattr(item, name)) > LONGEST_CELL for item in items for name in TEXTS)
    if cut and table is not None and table.suffix.lower() == ".csv":
        yield Notice("texts_cut", f"{cut_sentence(cut)} A .jsonl file has them whole.")


def _write_table(path: Path, items: Sequence[ChangedItem], result: Diff) -> None:
    if not result.has_items:
        raise InputError(f"{result.source.name} holds sums and no items. Give its table, or leave out --changed.")
    if path.resolve() in {Path(origin.file).resolve() for origin in result.source.origins}:
        raise InputError(f"--changed would write over {path}, which holds the scores. Choose another name.")
    if path.suffix.lower() == ".csv":
        write_spreadsheet(path, {own.name: [getattr(item, own.name) for item in items] for own in fields(ChangedItem)})
    else:
        write_files({path: "".join(json.dumps(vars(item)) + "\n" for item in items).encode()})


def _command(old: Any, new: Any, board: Any, page: Path, options: Mapping[str, Any]) -> str:
    given = changed_options(options, Criteria) | changed_options(options, DiffGate)
    if any(as_paths(target) is None for target in ((old, new) if board is None else [board])):
        keywords = "".join(f", {name}={value!r}" for name, value in given.items())
        sides = "old, new" if board is None else "old, new, board=table"
        return f"auditor.diff({sides}, output={page.name!r}{keywords})"
    old, new, board = (
        [target] if isinstance(target, str | Path) else list(target or ()) for target in (old, new, board)
    )
    within = "".join(f" --in {shlex.quote(without_folder(path))}" for path in board)
    return command_line("diff", [*old, *new], page.name, given) + within


def _page(path: Path, result: Diff, items: Sequence[ChangedItem], command: str) -> bytes:
    differences = tuple(
        replace(one, old=one.old and shareable(one.old), new=one.new and shareable(one.new))
        for one in result.differences
    )
    if result.early and (batch := result.early.next_batch):
        result = replace(result, early=replace(result.early, next_batch=batch.renamed(without_folder)))
    blocks = replace(without_folders(result), differences=differences).page()[1:]
    title = replace(result.title, name=shareable(result.title.name), facts=shareable(result.title.facts))
    if path.suffix.lower() in MARKDOWN:
        return markdown_file([title, *blocks], command)
    return html_file(title, [*blocks, *_side_by_side(items)], command)


def _side_by_side(items: Sequence[ChangedItem]) -> Page:
    if not items:
        return []
    by_outcome = sorted(grouped(items, lambda item: item.outcome).items())
    shown = [_answers(item) for _, own in by_outcome for item in own[:MOST_OF_AN_OUTCOME]]
    left_out = [
        f"{len(own) - MOST_OF_AN_OUTCOME:,} {outcome}" for outcome, own in by_outcome if len(own) > MOST_OF_AN_OUTCOME
    ]
    note = [Paragraph(f"{listing(left_out)} items are left out here. --changed writes them all.", "note")]
    return [Heading("The items that changed", 2), *(note if left_out else []), SideBySide(shown)]


def _answers(item: ChangedItem) -> Answers:
    cluster = None if item.item.startswith(f"{item.cluster}/") else item.cluster
    name = ", ".join(filter(None, (item.benchmark, cluster, f"item {item.item}")))
    question, target, old, new = (fitted(getattr(item, text), LONGEST_TEXT) for text in TEXTS)
    answers = {f"OLD scored {significant(item.old, 4)}": old, f"NEW scored {significant(item.new, 4)}": new}
    return Answers(name, item.outcome, question, target, answers)
