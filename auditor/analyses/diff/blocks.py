"""The page of a diff."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath

from auditor.analyses.answer.metrics import metric_lines, metric_title
from auditor.analyses.diff.records import Change, Difference, GateResult
from auditor.analyses.diff.sentences import Findings, direction_lines, settings_sentence, units_of
from auditor.analyses.provenance import after_opening, closing, opening, source_title
from auditor.model.source import Source
from auditor.output.numbers import ABSENT
from auditor.output.page import Cell, Group, Lines, Page, Table, Title, warnings
from auditor.output.spans import Span
from auditor_adapters.core.provenance import NEWEST_UNUSED, RESCORED, Notice
from auditor_adapters.support.names import count

# What is left of 80 columns beside the figures.
ROOM_FOR_NAMES = 18
# Warnings that could turn the answer round, and so stand beside it.
BESIDE_THE_ANSWER = (
    *("one_model", "unshared_items", "incomplete_run", "skipped_benchmark", "scored_errors"),
    *("all_zero_models", NEWEST_UNUSED, RESCORED),
)
ORDER = ("worse", "better", "too_close")
# The verdicts whose colours the outcomes take.
COLOURS = {"worse": "narrow", "better": "real", "too_close": "too_close"}


def diff_page(
    title: Title,
    source: Source,
    differences: Sequence[Difference],
    shown: Findings,
    gate: GateResult | None,
    notices: Sequence[Notice],
) -> Page:
    rows = shown.benchmarks
    first, second = shown.answer(), gate.sentence if gate else ""
    if gate and not gate.passed and not any(row.outcome == "worse" for row in rows):
        # Good news must not stand above a gate that did not pass.
        first, second = second, first
    then = [second, shown.next_step(advised=gate is not None and gate.rule != "fail-if worse")]
    notices = not_in(gate, notices)
    page: Page = [
        title,
        Lines([settings_sentence(differences)] if differences else []),
        Group("answer", [Lines([first]), Lines(list(filter(None, then)))]),
        opening(notices),
        warnings([notice for notice in notices if notice.code in BESIDE_THE_ANSWER]),
        _table(rows, "benchmark", [row.benchmark or ABSENT for row in rows]),
        Lines([*direction_lines(rows), *shown.of_overall(), *shown.flips()]),
    ]
    if shown.clusters:
        page.append(Lines([shown.of_clusters()]))
    if moved := [row for row in shown.clusters if row.outcome != "too_close"]:
        several = len({row.benchmark for row in shown.clusters}) > 1
        labels = [f"{row.benchmark}: {row.cluster}" if several else row.cluster or "" for row in moved]
        page.append(_table(moved, shown.noun, labels))
    others = [notice for notice in after_opening(notices) if notice.code not in BESIDE_THE_ANSWER]
    return page + closing(source, others, [*metric_lines(rows), shown.legend()])


def not_in(gate: GateResult | None, notices: Sequence[Notice]) -> list[Notice]:
    """The warnings that the gate's sentence does not give."""
    return [notice for notice in notices if gate is None or notice.message not in gate.sentence]


def diff_title(source: Source, names: tuple[str, str], rows: Sequence[Change]) -> Title:
    on_board = source.name != " and ".join(names)
    old, new = names if on_board else _told_apart(*names)
    what = count(len(rows), "benchmark") if len(rows) > 1 else rows[0].benchmark
    whole = source_title(source, count(sum(row.n for row in rows), "item"))
    facts = [whole.name if on_board else None, what, whole.facts]
    if len(rows) == 1 and rows[0].metric:
        facts.append(f"by {metric_title(rows[0].metric, rows[0].metric_detail)}")
    return Title(f"OLD {old}, NEW {new}", ", ".join(filter(None, facts)), question="What changed?")


def _told_apart(old: str, new: str) -> tuple[str, str]:
    """Two paths without the folders that they share."""
    parts = PurePath(old).parts, PurePath(new).parts
    shared = _shared_start([own[:-1] for own in parts])
    return str(PurePath(*parts[0][shared:])), str(PurePath(*parts[1][shared:]))


def _shared_start(rows: Sequence[Sequence[str]]) -> int:
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False))))


def _table(rows: Sequence[Change], heading: str, names: Sequence[str]) -> Table:
    if len(names) > 1 and max(map(len, names)) > ROOM_FOR_NAMES:
        prefix = re.sub(r"[^_:/ -]*$", "", names[0][: _shared_start([name[:-1] for name in names])])
        heading, names = f"{prefix}..." if prefix else heading, [name.removeprefix(prefix) for name in names]
    named = sorted(zip(rows, names, strict=True), key=lambda entry: ORDER.index(entry[0].outcome))
    header = [heading, "old", "new", "change", "could be", "broken", "fixed", "outcome"]
    cells = [[name, *_cells(row, rows)] for row, name in named]
    kept = [i for i in range(len(header)) if any(own[i] != ABSENT for own in cells)]
    align = "".join("wrrrrrrl"[i] for i in kept)
    return Table([header[i] for i in kept], align, [[own[i] for i in kept] for own in cells])


def _cells(row: Change, among: Sequence[Change]) -> list[Cell]:
    units = units_of(row, among)
    words = "too few items" if row.p_value is None else row.outcome.replace("_", " ")
    return [
        units.score(row.old),
        units.score(row.new),
        units.around(row.ci_low, row.ci_high).gap(row.change),
        units.interval(row.ci_low, row.ci_high),
        *(ABSENT if items is None else f"{items:,}" for items in (row.broken, row.fixed)),
        Span(words, style="verdict", key=COLOURS[row.outcome]),
    ]
