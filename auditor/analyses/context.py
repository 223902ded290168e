"""What every page says around its figures: what was read, how it was tested, and the warnings."""

from collections import Counter
from collections.abc import Sequence

from auditor.analyses.audit.records import BenchmarkResult
from auditor.analyses.audit.result import Audit
from auditor.model.source import OVERALL, Source
from auditor.output.numbers import percent
from auditor.output.page import Bullets, Lines, Page
from auditor_adapters.core.provenance import Check, Notice, Origin
from auditor_adapters.support.names import count, listing

MOST_OF_A_KIND = 8
# A reader must know this before any rank.
OPENING = "not_the_site"


def own_benchmarks(audit: Audit) -> list[BenchmarkResult]:
    """Without `overall`, which is their mean."""
    return [benchmark for benchmark in audit.benchmarks if benchmark.benchmark != OVERALL]


def size_of(benchmark: BenchmarkResult) -> str:
    clusters = f", {benchmark.clusters:,} {benchmark.cluster_noun}" if benchmark.clusters > 1 else ""
    return f"{count(benchmark.models, 'model')}, {count(benchmark.items, 'item')}{clusters}"


def title(audit: Audit) -> str:
    parts = own_benchmarks(audit)
    name, first = audit.source.title or audit.source.name, parts[0]
    if len(parts) > 1:
        return f"{name}: {len(parts):,} benchmarks{source_kind(audit.source)}"
    if first.benchmark and first.benchmark != name:
        name += f", {first.benchmark}"
    return f"{name}: {size_of(first)}{source_kind(audit.source)}"


def method_line(audit: Audit, parts: Sequence[BenchmarkResult]) -> str:
    settings = audit.settings
    tests = {"mcnemar-mid-p": "McNemar mid-p", "t": "paired t", "ppi-t": "PPI++"}
    said = [
        f"alpha {settings.alpha:g}",
        f"power {percent(settings.power)}",
        f"{listing(sorted({tests[part.test] for part in parts}))} tests",
    ]
    for label, marked in (
        ("macro average", [part for part in parts if part.average == "macro"]),
        ("lower is better", [part for part in parts if part.lower_is_better]),
    ):
        if len(marked) == len(parts):
            said.append(label)
        elif marked:
            said.append(f"{label} on {listing((str(part.benchmark) for part in marked), 4)}")
    if all(part.in_points for part in parts):
        said.append("gaps in points")
    return f"Method: {', '.join(said)}."


def opening(notices: Sequence[Notice]) -> Bullets:
    first = [notice for notice in notices if notice.code == OPENING]
    if left_out := sum(notice.code == "unavailable" for notice in notices):
        said = f"{count(left_out, 'entry is', 'entries are')} left out for a missing or faulty file"
        first.append(Notice("partial", f"This is not the whole board: {said}. The warnings name them."))
    return warnings(first)


def after_opening(notices: Sequence[Notice]) -> list[Notice]:
    return [notice for notice in notices if notice.code != OPENING]


def closing(source: Source, notices: Sequence[Notice], method: Sequence[str]) -> Page:
    read = column_lines(source.origins) if source.kind in ("file", "dataframe") else []
    read += run_lines(source.origins, source.checks)
    if source.credit:
        read.append(f"Data: {source.credit}")
    return [warnings(notices), Lines([*method, *read])]


def warnings(notices: Sequence[Notice]) -> Bullets:
    return Bullets(cut_short([(notice.code, notice.message) for notice in notices]), warning=True)


def cut_short(messages: Sequence[tuple[str, str]], *, keep: str | None = None) -> list[str]:
    """The lines of (kind, line) pairs. A long row of one kind, other than `keep`, must not bury the others."""
    totals, seen, lines = Counter(kind for kind, _ in messages), Counter[str](), []
    for kind, line in messages:
        seen[kind] += 1
        if kind == keep or seen[kind] <= MOST_OF_A_KIND or totals[kind] == MOST_OF_A_KIND + 1:
            lines.append(line)
        elif seen[kind] == MOST_OF_A_KIND + 1:
            lines.append(f"{totals[kind] - MOST_OF_A_KIND:,} more like the last are in --format json.")
    return lines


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


def source_kind(source: Source) -> str:
    kind = {
        "stored": f"stored snapshot {source.snapshot}, {(source.taken_at or '')[:10]}",
        "export": "exported snapshot",
        "shipped": "shipped snapshot",
    }.get(source.kind)
    notes = [note for note in (kind, "partial" if source.partial else None) if note]
    return f" ({', '.join(notes)})" if notes else ""
