"""The page of a diff that may stop early."""

from collections.abc import Sequence

from auditor.analyses.diff.records import Change, GateResult
from auditor.analyses.diff.sentences import direction_lines
from auditor.analyses.early.result import Early
from auditor.output.numbers import ABSENT, Units
from auditor.output.page import Cell, Group, Lines, Page, Paragraph, Table
from auditor.output.spans import Span

STATUSES = {
    "supported": Span("passed", style="verdict", key="real"),
    "refuted": Span("failed", style="verdict", key="narrow"),
    "undecided": Span("open", style="verdict", key="too_close"),
}


def early_blocks(early: Early, gate: GateResult, rows: Sequence[Change]) -> Page:
    answer: Page = [Lines([gate.sentence])]
    if early.next_batch:
        answer += [*early.next_batch.page("next"), Lines(["Then ask again, with all batches so far as NEW."])]
    own = list(zip(early.benchmarks, rows, strict=True))
    columns: dict[str, list[Cell]] = {
        "benchmark": [row.benchmark or ABSENT for row in rows],
        "items used": [f"{one.items_used:,} of {one.items_total:,}" for one, _ in own],
        "change so far": [Units(row.in_points).gap(row.change) for row in rows],
        "broken": [ABSENT if row.broken is None else f"{row.broken:,}" for row in rows],
        "fixed": [ABSENT if row.fixed is None else f"{row.fixed:,}" for row in rows],
        "gate": [STATUSES[one.status] for one, _ in own],
    }
    table = Table.of(columns, ("benchmark", "gate"))
    return [Group("answer", answer), table, Lines(direction_lines(rows)), Paragraph(early.caution, "note")]
