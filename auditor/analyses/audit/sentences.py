"""What an audit says in sentences: its title, its answer and its method."""

from collections.abc import Iterator, Sequence

from auditor.analyses.answer import sentences as plain
from auditor.analyses.answer.metrics import metric_lines, metric_title
from auditor.analyses.answer.tables import LACKS
from auditor.analyses.audit.doubts import doubts, win_rate
from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.named_tests import TESTS
from auditor.analyses.audit.records import BenchmarkResult, ModelResult, PairResult, Settings, Summary
from auditor.analyses.provenance import source_title
from auditor.model.kinds import ITEMS, Words
from auditor.model.source import OVERALL, Source
from auditor.output.numbers import Units, percent, significant, spread
from auditor.output.page import Title
from auditor.rankings.lenses import MIN_CLUSTERS, RUNS
from auditor_adapters.support.names import count, listing

CORRECTIONS = {"holm": "Holm", "bonferroni": "Bonferroni", "bh": "Benjamini-Hochberg"}
# Lacking under this share of the items hardly moves a score.
FEW = 0.01
OVERALL_LENSES = "This allows for many pairs, but not for clusters or repeated looks."


def own_benchmarks(benchmarks: Sequence[BenchmarkResult]) -> list[BenchmarkResult]:
    """Without `overall`, which is their mean."""
    return [benchmark for benchmark in benchmarks if benchmark.benchmark != OVERALL]


def lens_facts(benchmark: BenchmarkResult, settings: Settings) -> dict[str, object]:
    """What the words of a lens leave open."""
    return {
        "noun": benchmark.cluster_noun,
        "items": benchmark.words.items,
        "whole": benchmark.words.whole,
        "family": "shown" if settings.family == "shown" else "on the board",
        "family_size": benchmark.family_size,
        "pairs": count(benchmark.family_size, "pair"),
        "correction": CORRECTIONS[settings.correction],
    }


def size_of(benchmark: BenchmarkResult, models: str | None = None) -> str:
    clusters = f", {benchmark.clusters:,} {benchmark.cluster_noun}" if benchmark.clusters > 1 else ""
    items = f", {benchmark.words.count(benchmark.items)}" if benchmark.items else ""
    return f"{models or count(benchmark.models, 'model')}{items}{clusters}"


def title(source: Source, parts: Sequence[BenchmarkResult], models: str | None = None) -> Title:
    """`models` says which are shown."""
    if len(parts) > 1:
        several = f"{len(parts):,} {parts[0].words.wholes}"
        return source_title(source, ", ".join(filter(None, (models, several))))
    by = f", by {metric_title(parts[0].metric, parts[0].metric_detail)}" if parts[0].metric else ""
    return source_title(source, size_of(parts[0], models) + by, parts[0].benchmark)


def method_line(settings: Settings, parts: Sequence[BenchmarkResult]) -> str:
    said = [
        f"alpha {settings.alpha:g}",
        f"power {percent(settings.power)}",
        f"{listing(sorted({TESTS[part.test].short for part in parts}))} tests",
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
    return " ".join([f"Method: {', '.join(said)}.", *metric_lines(parts)])


def section_title(benchmark: BenchmarkResult, benchmarks: int) -> str:
    if benchmark.benchmark == OVERALL:
        return f"{OVERALL}: the mean of {benchmarks:,} benchmarks, {size_of(benchmark)}"
    return f"{benchmark.benchmark}: {size_of(benchmark)}"


def answer(shown: Leaderboard) -> list[str]:
    """The sentences with which a leaderboard opens, in the terminal and on a page."""
    said = plain.answer(shown.standing)
    if shown.benchmark.models == 2:
        said += win_rate(shown.pairs[0], shown.benchmark, shown.settings.alpha)
    if labels := [model.n_labels for model in shown.models if model.n_labels is not None]:
        words = shown.benchmark.words
        labelled = words.labelled.format(labels=spread(labels))
        said.append(f"The judge's {words.score}s are corrected by human labels on {labelled}.")
    benchmark, settings = shown.benchmark, shown.settings
    if resolution := " ".join(shown.account.resolution(shown.pairs, benchmark, settings, which_gaps(shown))):
        said.append(resolution)
    return [*said, *doubts(benchmark, shown.models, len(shown.pairs), settings.alpha)]


def which_gaps(shown: Leaderboard) -> str:
    if shown.standing.neighbours:
        return "between neighbours shown" if len(shown.models) < shown.benchmark.models else "between neighbours"
    return "to the leader" if all(pair.rank_a == 1 for pair in shown.pairs) else "shown"


def statistics(shown: Leaderboard) -> Iterator[str]:
    """What --details adds to the answer."""
    benchmark, summary, units = shown.benchmark, shown.benchmark.summary, shown.units
    yield verdict_line(summary, f" {which_gaps(shown)}" if summary.pairs > 1 else "", benchmark.words)
    if refuted := sum(pair.reversed and bool(pair.fixed_resolved) for pair in shown.pairs):
        yield f"But {count(refuted, 'goes', 'go')} against the ranking: the lower model wins on the items they share."
    if benchmark.benchmark == OVERALL and (summary.verdicts.resolved or summary.verdicts.fragile):
        yield OVERALL_LENSES
    detectable = sorted(pair.mde for pair in shown.pairs if pair.mde)
    if detectable and detectable[-1] > 2 * detectable[0]:
        span = f"{significant(units.scaled(detectable[0]), 2)} to {units.amount(detectable[-1], 2)}"
        yield f"The detectable gap is the median of the pairs shown, which run from {span}."
    if summary.unresolved.fixed is not None and len(summary.contenders) != 1:
        yield f"{len(summary.contenders):,} models are unbeaten, and the best set holds {len(summary.best_set):,}."


def scoring(parts: Sequence[BenchmarkResult]) -> Iterator[str]:
    """What a reader would not assume of the scores."""
    yield from metric_lines(parts)
    for said, marked in (
        ("Tied votes are left out", [part for part in parts if part.ties == "drop"]),
        ("Lower scores are better", [part for part in parts if part.lower_is_better]),
        ("Higher scores are taken to be better", [part for part in parts if _may_point_down(part)]),
        ("All {} weigh the same in a score", [part for part in parts if part.average == "macro"]),
    ):
        if marked:
            on = f" on {listing((str(part.benchmark) for part in marked), 4)}" if len(marked) < len(parts) else ""
            yield f"{said.format(marked[0].cluster_noun)}{on}."


def _may_point_down(part: BenchmarkResult) -> bool:
    """An error rate or a time looks like any other score, unless it is right or wrong."""
    return part.test == "t" and not part.lower_is_better and part.average != "macro"


def caption(name: str, shown: Sequence[Leaderboard]) -> str:
    """For a table in a paper: what it holds, and by what method."""
    parts, settings = own_benchmarks([own.benchmark for own in shown]), shown[0].settings
    level, tests = percent(1 - settings.alpha), listing(sorted({TESTS[own.benchmark.test].short for own in shown}))
    words = parts[0].words
    size = words.count(sum(part.items for part in parts))
    if len(parts) > 1:
        size += f" of {len(parts):,} benchmarks"
    elif parts[0].benchmark not in (None, name):
        name += f", {parts[0].benchmark}"
    size = size if all(part.items for part in parts) else "published scores"
    percents = " in percent" if all(part.in_points for part in parts) else ""
    said = [
        f"{words.score.capitalize()}s{percents} on {name} ({size}).",
        *(line for line in scoring(parts) if not line.startswith("Higher")),
    ]
    if (rows := len(shown[0].models)) < shown[0].benchmark.models:
        said.append(f"It shows {rows:,} of the {shown[0].benchmark.models:,} models.")
    if any(_lack(own, model) for own in shown for model in own.models):
        said.append(f"{LACKS} {words.lacks_note}")
    if parts[0].judged:
        said.append("The judge's scores are corrected by human labels.")
    if words.test_method:
        said.append(words.test_method)
    where = " in each column" if len(shown) > 1 else ""
    said.append(
        f"Bold marks the models that could be the best{where}: with {level} confidence "
        f"they include it (multiple comparisons with the best among {count(shown[0].benchmark.models, 'model')}, "
        f"from {tests} tests)."
    )
    has_runs = any(model.run_scores for own in shown for model in own.models)
    if len(shown) == 1:
        said.append(
            f"The rank intervals hold together with {level} confidence, by Holm's correction over all pairs, and "
            "each model above a gap in the table is significantly better than each below it"
            f"{' in these runs' * has_runs}."
        )
    said.append(f"The {words.items} are taken as an independent sample.")
    if has_runs and RUNS.counts(settings.lenses, None):
        said.append("Runs are averaged. The bold marks allow for their variation; intervals and gaps do not.")
    elif has_runs:
        said.append("Runs are averaged, and nothing here allows for their variation.")
    return " ".join([*said, *(note for own in shown for note in own.footnotes)])


def lacking(shown: Sequence[Leaderboard]) -> set[str]:
    return {model.model for own in shown for model in own.every_model if _lack(own, model)}


def _lack(shown: Leaderboard, model: ModelResult) -> bool:
    return bool(shown.benchmark.words.lacks_note) and model.n <= (1 - FEW) * shown.benchmark.items


def verdict_line(summary: Summary, where: str, words: Words = ITEMS) -> str:
    verbs = {"too_few_items": (f"has too few {words.items}", f"have too few {words.items}")}
    verbs["depends"] = ("depends on the items", "depend on the items")
    counts = [
        (number, *verbs.get(verdict, (f"is {verdict}", f"are {verdict}")))
        for verdict, number in vars(summary.verdicts).items()
        if number
    ]
    if summary.pairs == 1:
        return f"The one gap{where} {counts[0][1]}."
    if len(counts) == 1:
        return f"{'Both' if summary.pairs == 2 else f'All {summary.pairs:,}'} gaps{where} {counts[0][2]}."
    return f"Of the {summary.pairs:,} gaps{where}, {listing(count(*entry) for entry in counts)}."


def by_gap(summary: Summary, parts: Sequence[BenchmarkResult]) -> Iterator[str]:
    units, bands = Units(all(part.in_points for part in parts)), []
    for band in summary.by_gap:
        low, high = (significant(units.scaled(edge or 0), 3) for edge in (band.low, band.high))
        size = f"under {high}" if not band.low else f"at {low} or more" if band.high is None else f"at {low}-{high}"
        if band.pairs:
            bands.append(f"{band.unresolved:,} of {band.pairs:,} {size}")
    if summary.pairs > 1:
        yield f"Unresolved, by size of gap{' in points' if units.in_points else ''}: {', '.join(bands)}."


def sensitivity(parts: Sequence[BenchmarkResult]) -> Iterator[str]:
    for part in parts:
        found = part.cluster_sensitivity
        # A few clusters cannot be resampled, and a design effect that changes no verdict is not worth a line.
        if found is not None and part.clusters >= MIN_CLUSTERS and found.high > (part.summary.unresolved.fixed or 0):
            without = spread([entry.unresolved for entry in found.left_out], " to ")
            yield (
                f"{f'{part.benchmark}: t' if len(parts) > 1 else 'T'}he design effect alone leaves "
                f"{found.observed:,} unresolved: {spread([found.low, found.high], ' to ')} in 95% of resamples of the "
                f"{part.cluster_noun}, and {without} with any one left out."
            )


def settle_heading(pair: PairResult) -> str:
    return "What next" if pair.call == "real" else "What it would take to settle it"
