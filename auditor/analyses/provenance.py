"""What a page says of where its scores came from, and how they were read."""

from collections.abc import Sequence

from auditor.analyses.labelling import NOT_RANDOM, Labelling, next_step
from auditor.model.rounds import UNPLANNED
from auditor.model.source import Source
from auditor.output.page import Bullets, Lines, Page, Title, warnings
from auditor_adapters.core.provenance import BROKEN_OFF, FAILED_RUN, MANY_ERRORS, UNLIKE_PASSING, Check, Notice, Origin
from auditor_adapters.support.names import count, listing

# A reader must know these before any rank.
OPENING = (
    *("position_decides", "not_the_site", "large_margin", "large_min_gap", "short_runs", "first_metric"),
    *("doubtful_direction", "columns_as_items", "repeated_votes", FAILED_RUN, UNPLANNED, NOT_RANDOM),
    *(BROKEN_OFF, MANY_ERRORS, UNLIKE_PASSING, "odd_scores"),
)


def opening(notices: Sequence[Notice]) -> Bullets:
    first = [notice for notice in notices if notice.code in OPENING]
    if left_out := sum(notice.code == "unavailable" for notice in notices):
        said = f"{count(left_out, 'entry is', 'entries are')} left out for a missing or faulty file"
        first.append(Notice("partial", f"This is not the whole board: {said}. The warnings name them."))
    return warnings(first)


def after_opening(notices: Sequence[Notice]) -> list[Notice]:
    return [notice for notice in notices if notice.code not in OPENING]


def closing(
    source: Source, notices: Sequence[Notice], method: Sequence[str], labelling: Labelling | None = None
) -> Page:
    read = column_lines(source.origins) if source.kind in ("file", "dataframe") else []
    read += run_lines(source.origins, source.checks)
    if source.credit:
        read.append(f"Data: {source.credit}")
    return [warnings(notices), Lines([*method, *read]), *next_step(labelling)]


def run_lines(origins: Sequence[Origin], checks: Sequence[Check]) -> list[str]:
    """Which of a harness's metrics were taken, and how the published scores held up."""
    metrics: dict[str, set[str]] = {}
    for origin in origins:
        if origin.metric and origin.task:
            how = "" if origin.filter in (None, "none", "mean") else f" ({origin.filter})"
            metrics.setdefault(origin.metric + how, set()).add(origin.task.partition("/")[0])
    said = [
        f"{name} for {listing(sorted(on), 3)}" if len(metrics) > 1 else name for name, on in sorted(metrics.items())
    ]
    lines = [f"Metric: {'; '.join(said)}."] if said else []
    if checks:
        agree = sum(check.agrees for check in checks)
        lines.append(f"The items give {agree:,} of {count(len(checks), 'published score')}.")
    return lines


def column_lines(origins: Sequence[Origin]) -> list[str]:
    """How the tables' columns were understood: a line for each different way."""
    ways: dict[str, list[str]] = {}
    for origin in origins:
        if origin.columns:
            mapping = (role if role == name else f"{role} = {name}" for role, name in origin.columns.items())
            ways.setdefault(", ".join(mapping), []).append(origin.file)
    if len(ways) == 1:
        return [f"Columns: {way}." for way in ways]
    return [f"Columns of {listing(files, 2)}: {way}." for way, files in ways.items()]


def source_title(source: Source, size: str, part: str | None = None) -> Title:
    kind = {
        "stored": f"stored snapshot {source.snapshot}, {(source.taken_at or '')[:10]}",
        "export": "exported snapshot",
        "shipped": "shipped snapshot",
    }.get(source.kind)
    name, notes = source.title or source.name, ", ".join(filter(None, (kind, "partial" if source.partial else None)))
    return Title(name, f"{size} ({notes})" if notes else size, None if part == name else part)
