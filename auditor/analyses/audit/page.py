"""An audit for people: the answer, the tables, the count under each lens, and the warnings."""

from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.analyses.audit.records import BenchmarkResult, ModelResult, PairResult, Settings, Summary
from auditor.analyses.audit.result import Audit
from auditor.analyses.context import after_opening, closing, method_line, opening, own_benchmarks, size_of, title
from auditor.analyses.marks import marked_audit, ranking_footnotes
from auditor.model.source import OVERALL
from auditor.options.criteria import LENS_NAMES
from auditor.output.numbers import (
    ABSENT,
    OVERALL_LENSES,
    Units,
    lens_label,
    percent,
    q_text,
    rank_span,
    significant,
    size_text,
)
from auditor.output.page import Cell, Heading, Lines, Page, Table, Versus
from auditor_adapters.support.names import count, listing

CORRECTIONS = {"holm": "Holm", "bonferroni": "Bonferroni", "bh": "Benjamini-Hochberg"}


def audit_page(audit: Audit) -> Page:
    audit = marked_audit(audit)
    parts = own_benchmarks(audit)
    page: Page = [Heading(title(audit)), opening(audit.warnings)]
    if len(parts) > 1:
        page.append(Lines([_verdict_line(audit.summary, f" on {len(parts):,} benchmarks")]))
    for benchmark in audit.benchmarks:
        models = [model for model in audit.models if model.benchmark == benchmark.benchmark]
        pairs = [pair for pair in audit.pairs if pair.benchmark == benchmark.benchmark]
        if len(parts) > 1:
            page.append(Heading(section_title(benchmark, len(parts))))
        units = benchmark.units
        page += [
            Lines(list(answer(benchmark, models, pairs, audit.settings, units))),
            _pair_table(pairs, benchmark, units),
            model_table(models, audit.settings, units),
            Lines(ranking_footnotes(benchmark, models)),
        ]
    page += lens_blocks(audit, parts)
    legend = "q is the items there are over the items needed; a gap is resolved from q = 1."
    if parts[0].test == "ppi-t":
        legend += " Items needed keeps the labelled share as it is; labels needed keeps the items."
    return [*page, *closing(audit.source, after_opening(audit.warnings), [legend, method_line(audit, parts)])]


def lens_blocks(audit: Audit, parts: Sequence[BenchmarkResult]) -> Page:
    if audit.summary.unresolved.fixed is None:
        return []
    return [_lens_table(audit, parts), Lines([*_by_gap(audit.summary, parts), *_sensitivity(parts)])]


def section_title(benchmark: BenchmarkResult, benchmarks: int) -> str:
    if benchmark.benchmark == OVERALL:
        return f"{OVERALL}: the mean of {benchmarks:,} benchmarks, {size_of(benchmark)}"
    return f"{benchmark.benchmark}: {size_of(benchmark)}"


def model_table(models: Sequence[ModelResult], settings: Settings, units: Units) -> Table:
    scores = Counter(round(model.score, 12) for model in models)
    columns = {
        "rank": [f"{'=' if scores[round(m.score, 12)] > 1 else ''}{m.rank}" for m in models],
        "model": [m.model for m in models],
        "score" if models[0].raw_score is None else "corrected": [units.score(m.score) for m in models],
        "rescaled": [units.score(m.displayed_score) for m in models],
        f"{percent(1 - settings.alpha)} interval": units.score_intervals([(m.ci_low, m.ci_high) for m in models]),
        "could be": [rank_span(m.rank_low, m.rank_high) for m in models],
        "judge alone": [
            ABSENT if m.raw_score is None else f"{units.score(m.raw_score)} ({m.raw_rank})" for m in models
        ],
    }
    return Table.of(columns, wrapped=["model"])


def answer(
    benchmark: BenchmarkResult,
    models: Sequence[ModelResult],
    pairs: Sequence[PairResult],
    settings: Settings,
    units: Units,
) -> Iterator[str]:
    summary = benchmark.summary
    among = f" in the top {len(models):,}" if len(models) < benchmark.models else ""
    yield _verdict_line(summary, (" to the leader" if settings.pairs == "leader" else "") + among)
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
        yield f"The judge's scores are corrected by human labels on {rank_span(min(labels), max(labels))} items."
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


def _verdict_line(summary: Summary, where: str) -> str:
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


def _pair_table(pairs: Sequence[PairResult], benchmark: BenchmarkResult, units: Units) -> Table:
    judged = benchmark.test == "ppi-t"
    rows: list[Sequence[Cell]] = [
        (
            f"{pair.rank_a}-{pair.rank_b}",
            Versus(pair.a, pair.b),
            units.gap(pair.gap),
            size_text(pair.fixed_n_star, applies=pair.fixed_q is not None),
            *([labels_needed(pair)] if judged else []),
            q_text(pair.fixed_q),
            verdict_text(pair, benchmark),
        )
        for pair in pairs
    ]
    header = ["ranks", "pair", "gap", "items needed", *(["labels needed"] if judged else []), "q", "verdict"]
    return Table(header, "lwrrrrw" if judged else "lwrrrw", rows)


def labels_needed(pair: PairResult) -> str:
    return ABSENT if pair.fixed_q is None else "> all" if pair.labels_needed is None else f"{pair.labels_needed:,}"


def verdict_text(pair: PairResult, benchmark: BenchmarkResult) -> str:
    holds = {pair.verdict.replace("_", " "): True, "reversed": pair.reversed, "equivalent": pair.equivalent}
    words = [word for word, true in holds.items() if true]
    if not pair.fragile_under:
        return ", ".join(words)
    return (
        f"{', '.join(words)}: {', '.join(lens_label(x, benchmark.cluster_noun) for x in pair.fragile_under.split(','))}"
    )


def _lens_table(audit: Audit, parts: Sequence[BenchmarkResult]) -> Table:
    settings, family = audit.settings, parts[0].family_size
    nouns = {part.cluster_noun for part in parts if part.clusters > 1}
    noun = nouns.pop() if len(nouns) == 1 else "clusters"
    assumes = {
        "fixed": "one pair, chosen in advance; independent items",
        "multiplicity": f"many pairs: {family:,} {'shown' if settings.family == 'shown' else 'on the board'}, "
        f"by {CORRECTIONS[settings.correction]}",
        "cluster": f"the {noun} are a sample of others like them",
        "anytime": "many looks, as the benchmark grows",
    }
    absent = {
        "cluster": "does not apply: no clusters of items",
        "anytime": f"does not apply: {'corrected by labels' if parts[0].test == 'ppi-t' else 'no known range'}",
    }
    rows = []
    for lens in LENS_NAMES:
        unresolved = getattr(audit.summary.unresolved, lens)
        applies = sum(getattr(p, f"{lens}_q") is not None for p in audit.pairs if p.benchmark != OVERALL)
        aside = "" if lens in (settings.lenses or LENS_NAMES) else " (not in the verdict)"
        if unresolved is None:
            rows.append((lens, ABSENT, absent[lens]))
        else:
            rows.append((lens, f"{unresolved:,} of {applies:,}", assumes[lens] + aside))
    return Table(["lens", "unresolved", "assumes"], "lrw", rows)


def _by_gap(summary: Summary, parts: Sequence[BenchmarkResult]) -> Iterator[str]:
    units, bands = Units(all(part.in_points for part in parts)), []
    for band in summary.by_gap:
        low, high = (significant(units.scaled(edge or 0), 3) for edge in (band.low, band.high))
        size = f"under {high}" if not band.low else f"at {low} or more" if band.high is None else f"at {low}-{high}"
        if band.pairs:
            bands.append(f"{band.unresolved:,} of {band.pairs:,} {size}")
    if summary.pairs > 1:
        yield f"Unresolved, by size of gap{' in points' if units.in_points else ''}: {', '.join(bands)}."


def _sensitivity(parts: Sequence[BenchmarkResult]) -> Iterator[str]:
    for part in parts:
        found = part.cluster_sensitivity
        # A few clusters cannot be resampled, and a design effect that changes no verdict is not worth a line.
        if found is not None and part.clusters >= 5 and found.high > (part.summary.unresolved.fixed or 0):
            without = [entry.unresolved for entry in found.left_out]
            yield (
                f"{f'{part.benchmark}: t' if len(parts) > 1 else 'T'}he design effect alone leaves "
                f"{found.observed:,} unresolved: {_span(found.low, found.high)} in 95% of resamples of the "
                f"{part.cluster_noun}, and {_span(min(without), max(without))} with any one left out."
            )


def _span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
