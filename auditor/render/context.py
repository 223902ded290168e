"""What every page says around its figures: what was read, how it was tested, and the warnings."""

from collections import Counter
from collections.abc import Sequence

from auditor.render.document import Bullets, Document, Lines
from auditor.render.figures import percent
from auditor.results import OVERALL, Audit, BenchmarkResult, Source
from auditor_adapters.names import count, listing
from auditor_adapters.provenance import Check, Notice, Origin

MOST_OF_A_KIND = 8


def title(audit: Audit) -> str:
    parts = [benchmark for benchmark in audit.benchmarks if benchmark.benchmark != OVERALL]
    name, first = audit.source.title or audit.source.name, parts[0]
    if len(parts) > 1:
        return f"{name}: {len(parts):,} benchmarks{source_kind(audit.source)}"
    if first.benchmark and first.benchmark != name:
        name += f", {first.benchmark}"
    clusters = f", {first.clusters:,} {first.cluster_noun}" if first.clusters > 1 else ""
    return f"{name}: {count(first.models, 'model')}, {count(first.items, 'item')}{clusters}{source_kind(audit.source)}"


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
        which = "" if len(marked) == len(parts) else f" on {listing((str(p.benchmark) for p in marked), 4)}"
        said += [label + which] * bool(marked)
    points = ", gaps in points" * all(part.in_points for part in parts)
    return f"Method: {', '.join(said)}{points}."


def closing(source: Source, notices: Sequence[Notice], method: Sequence[str]) -> Document:
    read = column_lines(source.origins) if source.kind in ("file", "dataframe") else []
    read += run_lines(source.origins, source.checks)
    return [warnings(notices), Lines([*method, *read, *[f"Data: {source.credit}"] * bool(source.credit)])]


def warnings(notices: Sequence[Notice]) -> Bullets:
    """A long row of one kind is cut short, so that it does not bury the others."""
    totals, seen, lines = Counter(notice.code for notice in notices), Counter[str](), []
    for notice in notices:
        seen[notice.code] += 1
        if seen[notice.code] <= MOST_OF_A_KIND or totals[notice.code] == MOST_OF_A_KIND + 1:
            lines.append(notice.message)
        elif seen[notice.code] == MOST_OF_A_KIND + 1:
            lines.append(f"{totals[notice.code] - MOST_OF_A_KIND:,} more like the last are in --format json.")
    return Bullets(lines, warning=True)


def run_lines(origins: Sequence[Origin], checks: Sequence[Check]) -> list[str]:
    """Which of a harness's metrics were taken, and how the published scores held up."""
    metrics: dict[str, set[str]] = {}
    for origin in origins:
        if origin.metric and origin.task:
            how = "" if origin.filter in (None, "none", "mean") else f" ({origin.filter})"
            metrics.setdefault(origin.metric + how, set()).add(origin.task.partition("/")[0])
    said = [name + f" for {listing(sorted(on), 3)}" * (len(metrics) > 1) for name, on in sorted(metrics.items())]
    agree = sum(check.agrees for check in checks)
    checked = f"The items give {agree:,} of {count(len(checks), 'published score')}."
    return [f"Metric: {'; '.join(said)}."] * bool(said) + [checked] * bool(checks)


def column_lines(origins: Sequence[Origin]) -> list[str]:
    """How the tables' columns were understood: a line for each different way."""
    ways: dict[str, list[str]] = {}
    for origin in origins:
        if origin.columns:
            mapping = (role if role == name else f"{role} = {name}" for role, name in origin.columns.items())
            ways.setdefault(", ".join(mapping), []).append(origin.file)
    return [f"Columns{f' of {listing(files, 2)}' * (len(ways) > 1)}: {way}." for way, files in ways.items()]


def source_kind(source: Source) -> str:
    kind = {
        "stored": f"stored snapshot {source.snapshot}, {(source.taken_at or '')[:10]}",
        "export": "exported snapshot",
        "shipped": "shipped snapshot",
    }.get(source.kind)
    notes = [*filter(None, [kind]), *["partial"] * source.partial]
    return f" ({', '.join(notes)})" if notes else ""
