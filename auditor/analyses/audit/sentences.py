"""What an audit says in sentences: its title, its answer and its method."""

from collections.abc import Iterator, Sequence

from auditor.analyses.audit.leaderboard import Leaderboard
from auditor.analyses.audit.records import BenchmarkResult, PairResult, Settings, Summary
from auditor.analyses.provenance import source_title
from auditor.model.source import OVERALL, Source
from auditor.output.numbers import Units, interval_name, percent, q_text, significant, spread
from auditor.output.page import Title
from auditor.rankings.lenses import MIN_CLUSTERS
from auditor_adapters.support.names import count, listing

CORRECTIONS = {"holm": "Holm", "bonferroni": "Bonferroni", "bh": "Benjamini-Hochberg"}
OVERALL_LENSES = "This allows for many pairs, but not for clusters or repeated looks."
Q_LEGEND = "q is the items there are over the items needed; a gap is resolved from q = 1."
JUDGED_LEGEND = f"{Q_LEGEND} Items needed keeps the labelled share as it is; labels needed keeps the items."


def own_benchmarks(benchmarks: Sequence[BenchmarkResult]) -> list[BenchmarkResult]:
    """Without `overall`, which is their mean."""
    return [benchmark for benchmark in benchmarks if benchmark.benchmark != OVERALL]


def lens_facts(benchmark: BenchmarkResult, settings: Settings) -> dict[str, object]:
    """What the words of a lens leave open."""
    return {
        "noun": benchmark.cluster_noun,
        "family": "shown" if settings.family == "shown" else "on the board",
        "family_size": benchmark.family_size,
        "pairs": count(benchmark.family_size, "pair"),
        "correction": CORRECTIONS[settings.correction],
        "least_e": 1 / settings.alpha,
    }


def size_of(benchmark: BenchmarkResult) -> str:
    clusters = f", {benchmark.clusters:,} {benchmark.cluster_noun}" if benchmark.clusters > 1 else ""
    return f"{count(benchmark.models, 'model')}, {count(benchmark.items, 'item')}{clusters}"


def title(source: Source, parts: Sequence[BenchmarkResult]) -> Title:
    if len(parts) > 1:
        return source_title(source, f"{len(parts):,} benchmarks")
    return source_title(source, size_of(parts[0]), parts[0].benchmark)


def method_line(settings: Settings, parts: Sequence[BenchmarkResult]) -> str:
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


def section_title(benchmark: BenchmarkResult, benchmarks: int) -> str:
    if benchmark.benchmark == OVERALL:
        return f"{OVERALL}: the mean of {benchmarks:,} benchmarks, {size_of(benchmark)}"
    return f"{benchmark.benchmark}: {size_of(benchmark)}"


def answer(shown: Leaderboard) -> Iterator[str]:
    benchmark, models, pairs, units = shown.benchmark, shown.models, shown.pairs, shown.units
    summary = benchmark.summary
    among = f" in the top {len(models):,}" if len(models) < benchmark.models else ""
    yield verdict_line(summary, (" to the leader" if shown.settings.pairs == "leader" else "") + among)
    if refuted := sum(pair.reversed and bool(pair.fixed_resolved) for pair in pairs):
        yield f"But {count(refuted, 'goes', 'go')} against the ranking: the lower model wins on the items they share."
    if benchmark.benchmark == OVERALL and (summary.verdicts.resolved or summary.verdicts.fragile):
        yield OVERALL_LENSES
    if summary.mde is not None:
        subject = "Together they" if benchmark.benchmark == OVERALL else "This benchmark"
        yield f"{subject} can detect a gap of about {units.amount(summary.mde, 2)}."
        least, *_, most = sorted([summary.mde, *(pair.mde for pair in pairs if pair.mde)])
        if most > 2 * least:
            span = f"{significant(units.scaled(least), 2)} to {units.amount(most, 2)}"
            yield f"That is the median of the pairs shown, which run from {span}."
    if labels := [model.n_labels for model in models if model.n_labels is not None]:
        yield f"The judge's scores are corrected by human labels on {spread(labels)} items."
    contenders = summary.contenders
    if summary.unresolved.fixed is None:
        return
    if len(contenders) > 1:
        first = f": {listing(contenders)}" if len(contenders) <= 3 else ""
        yield f"{len(contenders):,} models contend for first place{first}."
    elif not contenders:
        yield "No model is unbeaten: the models do not share the same items."
    elif contenders[0] == models[0].model and models[0].rank_high == 1:
        scope = f"these {benchmark.cluster_noun}" if benchmark.clusters > 1 else "items like these"
        scope = "the mean of these benchmarks" if benchmark.benchmark == OVERALL else scope
        small = "" if pairs[0].fixed_resolved else ", though its lead is too small to be resolved"
        yield f"On {scope}, {contenders[0]} is significantly ahead of the rest{small}."
    else:
        yield f"{contenders[0]} is the only model that no other beats."


def verdict_line(summary: Summary, where: str) -> str:
    words = {"too_few_items": ("has too few items", "have too few items")}
    counts = [
        (number, *words.get(verdict, (f"is {verdict}", f"are {verdict}")))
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
    return "What it takes" if pair.verdict == "resolved" else "What it would take to settle it"


def pair_details(pair: PairResult, settings: Settings, units: Units) -> Iterator[str]:
    if pair.only_a is not None:
        yield f"Items that only one wins: {pair.only_a:,} for {pair.a}, {pair.only_b:,} for {pair.b}."
    if pair.rho is not None:
        yield f"Their scores correlate by {pair.rho:z.2f}."
    if pair.mde is not None:
        yield f"These items can detect a gap of {units.amount(pair.mde, 2)}."
    q_range = f"{q_text(pair.fixed_q_low)} to {q_text(pair.fixed_q_high)}"
    yield f"The fixed q has a {interval_name(settings.alpha)} of {q_range}."
    if pair.design_effect is not None:
        icc = "" if pair.icc is None else f", from an ICC of {significant(pair.icc, 2)}"
        yield f"The design effect is {significant(pair.design_effect, 3)}{icc}."
